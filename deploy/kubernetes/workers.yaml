# What the roles share is in every-pod.yaml and every-worker.yaml.
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: dispatcher
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: dispatcher}
  template:
    metadata:
      labels: {app.kubernetes.io/component: dispatcher}
    spec:
      containers:
        - name: outrider
          command: [outrider, worker, dispatcher]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: dispatcher
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/component: dispatcher}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: redelivery
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: redelivery}
  template:
    metadata:
      labels: {app.kubernetes.io/component: redelivery}
    spec:
      containers:
        - name: outrider
          command: [outrider, worker, redelivery]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: redelivery
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/component: redelivery}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: commands
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: commands}
  template:
    metadata:
      labels: {app.kubernetes.io/component: commands}
    spec:
      containers:
        - name: outrider
          command: [outrider, worker, commands]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: commands
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/component: commands}
