# A whole arena: `docker compose up -d` in this folder. Settings are in .env; see docs/hosting.md.

x-service: &service
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: json-file
    options: {max-size: 10m, max-file: "3"}

x-part: &part
  <<: *service
  image: ${ARENA_IMAGE:-gin-arena}
  pull_policy: never  # `setup` builds it
  depends_on:
    redis: {condition: service_healthy}
  stop_grace_period: 30s
  tmpfs: [/tmp]
  volumes:
    - data:/data
    - secrets:/secrets:ro
    - ./config:/config:ro
  environment:
    ARENA_HOST: 0.0.0.0  # which turns TLS on
    ARENA_WEB_HOST: 0.0.0.0  # inside the container; site.yaml says where the port is opened
    ARENA_PUBLIC_ADDRESS: ${ARENA_PUBLIC_ADDRESS:-localhost}
    ARENA_PORT: ${ARENA_PORT:-50051}
    ARENA_REFEREE_PORT: ${ARENA_REFEREE_PORT:-50052}
    ARENA_WEB_PORT: ${ARENA_WEB_PORT:-8080}
    ARENA_WORKERS: ${ARENA_WORKERS:-2}
    ARENA_WORKER_CPUS: ${ARENA_WORKER_CPUS:-2}
    # Passed on if they are set.
    ARENA_WORKER_MATCHES:
    ARENA_WORKER_MEMORY_MB:
    ARENA_TLS_CERTIFICATE:
    ARENA_TLS_KEY:
    ARENA_RUNTIMES:
    ARENA_WEB_TLS:
    ARENA_SITE_URL:
    ARENA_BACKUPS_KEPT:
    ARENA_HOUSE_BOTS:
    ARENA_LADDER_GAMES_KEPT:
    ARENA_ACCEPT_MISSING_LIMITS:
    ARENA_PYTHON_IMAGE:
    ARENA_NODE_IMAGE:
    ARENA_JAVA_IMAGE:
    ARENA_CPP_IMAGE:
    ARENA_RUST_IMAGE:

x-health: &health
  interval: 60s  # each check starts Python
  timeout: 20s
  start_period: 60s

services:
  # Builds the image, generates Redis's password the first time, and exits.
  setup:
    <<: *service
    restart: "no"
    image: ${ARENA_IMAGE:-gin-arena}
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args:
        BASE_IMAGE: ${ARENA_BASE_IMAGE:-python:3.12-slim}
    network_mode: none
    volumes: [secrets:/secrets]
    entrypoint: [sh, -ec]
    command:
      - |
        [ -s /secrets/redis.conf ] ||
          python -c 'import secrets; print("requirepass", secrets.token_hex())' > /secrets/redis.conf
        echo "The admin's invite: docker compose exec api cat /data/admin.invite"
        echo "Give it to: arena login"

  redis:
    <<: *service
    image: ${ARENA_REDIS_IMAGE:-redis:8}
    user: redis
    depends_on:
      setup: {condition: service_completed_successfully}
    entrypoint: [redis-server, /secrets/redis.conf]
    command: >-
      --dir /data --appendonly yes --appendfsync always --save "" --maxmemory-policy noeviction
    stop_grace_period: 30s
    volumes:
      - redis:/data
      - secrets:/secrets:ro
    healthcheck:
      test: >-
        REDISCLI_AUTH=$$(cut -d ' ' -f 2 /secrets/redis.conf) redis-cli ping | grep -q PONG
      interval: 3s
      start_period: 10m  # a large store takes a while to load

  api:
    <<: *part
    extends:
      file: site.yaml
      service: web-tls-${ARENA_WEB_TLS:-true}
    command: [host, api]
    ports:
      - ${ARENA_PUBLISH_ON:-0.0.0.0}:${ARENA_PORT:-50051}:${ARENA_PORT:-50051}
    healthcheck:
      <<: *health
      test: [CMD, arena, host, api, --check]

  referee:
    <<: *part
    command: [host, referee]
    ports:
      - ${ARENA_PUBLISH_ON:-0.0.0.0}:${ARENA_REFEREE_PORT:-50052}:${ARENA_REFEREE_PORT:-50052}
    healthcheck:
      <<: *health
      test: [CMD, arena, host, referee, --check]

  scheduler:
    <<: *part
    command: [host, scheduler]
    healthcheck:
      <<: *health
      test: [CMD, arena, host, scheduler, --check]

  worker:
    <<: *part
    command: [host, worker]
    deploy:
      replicas: ${ARENA_WORKERS:-2}
    user: root  # until entrypoint.sh has joined the socket's group
    cap_add: [SETUID, SETGID]
    volumes:
      - secrets:/secrets:ro
      - ./config:/config:ro
      - ${ARENA_DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock
    healthcheck:
      <<: *health
      test: [CMD, arena, host, worker, --check]

volumes:
  redis:
  data:
  secrets:
