# Workers scale on their role's backlog, through KEDA. Set `serverAddress` to your Prometheus.
# One worker drains a partition at a time, so more workers than partitions would sit idle.
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: dispatcher
spec:
  scaleTargetRef: {name: dispatcher}
  minReplicaCount: 2
  maxReplicaCount: 16
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus.monitoring:9090
        query: sum(max by (work) (outrider_backlog_items{role="dispatcher"}))
        threshold: "500"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: redelivery
spec:
  scaleTargetRef: {name: redelivery}
  minReplicaCount: 2
  maxReplicaCount: 16
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus.monitoring:9090
        query: sum(max by (work) (outrider_backlog_items{role="redelivery"}))
        threshold: "500"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: commands
spec:
  scaleTargetRef: {name: commands}
  minReplicaCount: 2
  maxReplicaCount: 16
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus.monitoring:9090
        query: sum(max by (work) (outrider_backlog_items{role="commands"}))
        threshold: "500"
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: gateway
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: gateway}
  minReplicas: 2
  maxReplicas: 16
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
  behavior:
    scaleDown: # slowly: each gateway that goes makes its machines reconnect
      stabilizationWindowSeconds: 900
      policies:
        - {type: Pods, value: 1, periodSeconds: 300}
