apiVersion: apps/v1
kind: Deployment
metadata:
  name: flower
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: flower}
  template:
    metadata:
      labels: {app.kubernetes.io/component: flower}
    spec:
      containers:
        - name: outrider
          command: [outrider, flower, --host, 0.0.0.0, --port, "5555"]
          ports:
            - {name: http, containerPort: 5555}
          readinessProbe:
            httpGet: {path: /healthcheck, port: http}
          livenessProbe:
            httpGet: {path: /healthcheck, port: http}
            failureThreshold: 6
          resources:
            requests: {cpu: 50m, memory: 128Mi}
            limits: {memory: 512Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: flower
spec:
  selector: {app.kubernetes.io/component: flower}
  ports:
    - {name: http, port: 80, targetPort: http}
