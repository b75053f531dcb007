# On top of compose.yaml, for a host with an NVIDIA GPU and the container toolkit.
services:
  gpu-worker:
    image: intaglio:cuda
    build: {context: .., dockerfile: deploy/Dockerfile, target: cuda}
    command: [worker, --queue, gpu, --device, cuda]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]
