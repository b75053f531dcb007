apiVersion: apps/v1
kind: Deployment
metadata: {name: api}
spec:
  replicas: 2
  selector: {matchLabels: {app: intaglio-api}}
  template:
    metadata: {labels: {app: intaglio-api}}
    spec:
      # Migrations take turns. The other processes exit, and are restarted, until one has run.
      initContainers:
        - name: migrate
          image: intaglio
          args: [migrate]
          envFrom: [{secretRef: {name: intaglio}}]
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
      containers:
        - name: intaglio
          image: intaglio
          args: [api, --host, 0.0.0.0]
          ports: [{name: http, containerPort: 8000}]
          # Not /readyz: the API must go on accepting cases while Redis or the workers are down.
          readinessProbe: {httpGet: {path: /healthz, port: http}}
          livenessProbe: {httpGet: {path: /healthz, port: http}, initialDelaySeconds: 30, timeoutSeconds: 5}
          resources: {requests: {cpu: 500m, memory: 400Mi}, limits: {memory: 1Gi}}
---
apiVersion: v1
kind: Service
metadata: {name: api, labels: {app: intaglio-api}}
spec:
  selector: {app: intaglio-api}
  ports: [{name: http, port: 80, targetPort: http}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: cpu-worker}
spec:
  selector: {matchLabels: {app: intaglio-cpu-worker}}
  template:
    metadata: {labels: {app: intaglio-cpu-worker}}
    spec:
      containers:
        - name: intaglio
          image: intaglio
          args: [worker, --queue, cpu, --concurrency, "2", --threads, "1"]
          resources: {requests: {cpu: "2", memory: 1500Mi}, limits: {memory: 3Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: gpu-worker}
spec:
  selector: {matchLabels: {app: intaglio-gpu-worker}}
  template:
    metadata: {labels: {app: intaglio-gpu-worker}}
    spec:
      containers:
        - name: intaglio
          image: intaglio-cuda
          args: [worker, --queue, gpu, --device, cuda, --threads, "2"]
          resources: {requests: {cpu: "2", memory: 4Gi}, limits: {memory: 8Gi, nvidia.com/gpu: 1}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: reconciler}
spec:
  replicas: 2
  selector: {matchLabels: {app: intaglio-reconciler}}
  template:
    metadata: {labels: {app: intaglio-reconciler}}
    spec:
      containers:
        - name: intaglio
          image: intaglio
          args: [reconciler]
          resources: {requests: {cpu: 100m, memory: 300Mi}, limits: {memory: 600Mi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: flower}
spec:
  selector: {matchLabels: {app: intaglio-flower}}
  template:
    metadata: {labels: {app: intaglio-flower}}
    spec:
      containers:
        - name: intaglio
          image: intaglio
          # On loopback: reach it with `kubectl port-forward deployment/flower 5555`.
          args: [flower]
          resources: {requests: {cpu: 100m, memory: 200Mi}, limits: {memory: 600Mi}}
