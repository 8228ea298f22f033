# Three Doorkeep processes on PostgreSQL and Redis, behind Caddy. docs/scaling.md explains it.
#
#   docker compose --env-file .env -f deploy/cluster/compose.yml up --detach --build
name: doorkeep

services:
  doorkeep:
    build: ../..
    env_file: ../../.env
    environment:
      DATABASE_URL: postgresql://doorkeep:${POSTGRES_PASSWORD:?add one to .env, of letters and digits}@postgres/doorkeep
      REDIS_URL: redis://redis
      TELEGRAM_MODE: webhook
      SECRET_KEY: ${SECRET_KEY:?add one to .env, since every process needs the same}
      DATA_DIR: /data
      HOST: 0.0.0.0
      PORT: 8080
    volumes:
      - snapshots:/data
    deploy:
      replicas: 3
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_healthy
    stop_grace_period: 1m
    restart: unless-stopped

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: doorkeep
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=doorkeep]
      interval: 5s
      start_period: 1m
    restart: unless-stopped

  redis:
    image: redis:7
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
    restart: unless-stopped

  caddy:
    image: caddy:2
    environment:
      PUBLIC_URL: ${PUBLIC_URL:?run doorkeep init first}
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    restart: unless-stopped

volumes:
  certificates:
  postgres:
  snapshots:
