# One Doorkeep process on SQLite, behind Caddy. docs/going-live.md explains it.
name: doorkeep

x-common: &common
  restart: unless-stopped
  logging:
    driver: local

services:
  doorkeep:
    <<: *common
    build: ../..
    environment:
      PUBLIC_URL: ${PUBLIC_URL:?put it in the .env beside this file}
      # Empty counts as not set, which leaves the choice to Doorkeep's own .env.
      DATA_DIR: ""
    volumes:
      # The image works in /data, so `init` writes its .env there and `serve` reads it there.
      - /var/lib/doorkeep:/data
    stop_grace_period: 1m

  caddy:
    <<: *common
    image: caddy:2
    environment:
      PUBLIC_URL: ${PUBLIC_URL}
      DOORKEEP_ADDRESS: doorkeep:8080
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data

volumes:
  certificates:
