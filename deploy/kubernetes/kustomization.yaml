# Needs KEDA, the Prometheus operator, and the two secrets that docs/deployment.md describes.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: intaglio
resources: [processes.yaml, scaling.yaml]
patches:
  - path: pod.yaml
    target: {kind: Deployment}
images:
  - {name: intaglio, newName: registry.example/intaglio, newTag: cpu}
  - {name: intaglio-cuda, newName: registry.example/intaglio, newTag: cuda}
