apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-worker
spec:
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9750"
    spec:
      containers:
        - name: outrider
          ports:
            - name: metrics
              containerPort: 9750
          readinessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 5
          # Patient, since this fails too while the broker is away, which a restart cannot mend.
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 10
            failureThreshold: 12
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 1Gi}
