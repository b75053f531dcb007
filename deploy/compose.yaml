# Needs four secrets in deploy/.env; docs/deployment.md has the line that makes them.
name: intaglio

x-intaglio: &intaglio
  image: intaglio:cpu
  pull_policy: never
  restart: unless-stopped
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s
  environment:
    INTAGLIO_DATABASE_URL: postgresql://intaglio:${POSTGRES_PASSWORD:?}@postgres/intaglio
    INTAGLIO_BROKER_URL: redis://:${REDIS_PASSWORD:?}@redis/0
    INTAGLIO_MEDIA_URL: s3://intaglio
    INTAGLIO_FLOWER_PASSWORD: ${FLOWER_PASSWORD:?}
    INTAGLIO_WEBHOOK_NETWORKS: ${INTAGLIO_WEBHOOK_NETWORKS:-}
    AWS_ENDPOINT: http://store:8333
    AWS_ALLOW_HTTP: "true"
    AWS_ACCESS_KEY_ID: intaglio
    AWS_SECRET_ACCESS_KEY: ${STORE_SECRET:?}
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_started}
    store: {condition: service_healthy}

services:
  migrate:
    <<: *intaglio
    build: {context: .., dockerfile: deploy/Dockerfile, target: cpu}
    command: [migrate]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}
  api:
    <<: *intaglio
    command: [api, --host, 0.0.0.0]
    ports: ["127.0.0.1:8000:8000"]
  cpu-worker:
    <<: *intaglio
    command: [worker, --queue, cpu]
  gpu-worker:
    <<: *intaglio
    command: [worker, --queue, gpu]
  reconciler:
    <<: *intaglio
    command: [reconciler]
  flower:
    <<: *intaglio
    command: [flower, --host, 0.0.0.0]
    ports: ["127.0.0.1:5555:5555"]

  postgres:
    image: postgres:15-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: intaglio
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, intaglio]
      interval: 2s
      retries: 30
  redis:
    image: redis:7.2-bookworm
    restart: unless-stopped
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?}"]
  # Only its S3 port asks for a key, so the other parts listen inside the container alone.
  store:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    command: [server, -ip=127.0.0.1, -ip.bind=127.0.0.1, -master.telemetry=false, -s3, -s3.ip.bind=0.0.0.0, -s3.port.iceberg=0]
    environment:
      AWS_ACCESS_KEY_ID: intaglio
      AWS_SECRET_ACCESS_KEY: ${STORE_SECRET:?}
    volumes: ["media:/data"]
    healthcheck:
      test: [CMD, wget, -qO-, "http://127.0.0.1:8333/healthz"]
      interval: 2s
      retries: 60

volumes:
  database:
  media:
