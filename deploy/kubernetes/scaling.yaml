# Each queue scales on the steps that wait for it in the database; the threshold is for one replica.
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: api}
spec:
  selector: {matchLabels: {app: intaglio-api}}
  endpoints:
    - port: http
      interval: 15s
      authorization: {credentials: {name: intaglio-monitor, key: key}}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: cpu-worker}
spec:
  scaleTargetRef: {name: cpu-worker}
  minReplicaCount: 1
  maxReplicaCount: 50
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus-operated.monitoring:9090
        query: max(intaglio_queue_depth{queue="cpu"})
        threshold: "10"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: gpu-worker}
spec:
  scaleTargetRef: {name: gpu-worker}
  minReplicaCount: 1
  maxReplicaCount: 4
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus-operated.monitoring:9090
        query: max(intaglio_queue_depth{queue="gpu"})
        threshold: "50"
