# The hub behind Caddy, with a container for each browser. docs/docker.md describes the variables, which go in a
# file .env beside this one. In this folder:
#   docker compose up --build --detach
#   docker compose exec hub wheelhouse user link owner
name: wheelhouse

services:
  hub:
    build: { context: .., dockerfile: deploy/Dockerfile }
    image: wheelhouse:local
    pull_policy: never
    # Quiet, so that no token reaches the engine's log.
    command: [wheelhouse, serve, --host, 0.0.0.0, --quiet]
    env_file: [{ path: .env, required: false }]
    environment:
      WHEELHOUSE_PUBLIC_URL: &url ${WHEELHOUSE_PUBLIC_URL:-https://localhost}
      # Wherever the engine puts this project's network. The hub publishes no port, so only Caddy comes from there.
      WHEELHOUSE_TRUSTED_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
      WHEELHOUSE_RUNTIME: docker
      WHEELHOUSE_DOCKER_HOST: unix:///var/run/docker.sock
      WHEELHOUSE_DOCKER_SOCKETS_FOLDER: /run/wheelhouse
      WHEELHOUSE_DOCKER_SOCKETS_VOLUME: ${COMPOSE_PROJECT_NAME}_sockets
    volumes:
      - data:/data
      # A named volume, because on Docker Desktop a unix socket does not work through a folder of the host.
      - sockets:/run/wheelhouse
      # Whoever has this socket is root on the engine's machine. No browser has it.
      - ${DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock
    group_add: ["${DOCKER_GID:-0}"]
    extra_hosts: ["host.docker.internal:host-gateway"]
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: [no-new-privileges]
    # Browsers go to sleep when the hub is stopped. After a crash they run on, and the next hub adopts them.
    stop_signal: SIGINT
    stop_grace_period: 1m
    restart: unless-stopped
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:8931/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
      interval: 10s
      start_period: 2m

  caddy:
    image: caddy:2
    environment:
      WHEELHOUSE_PUBLIC_URL: *url
    ports:
      - ${LISTEN_ADDRESS:-127.0.0.1}:${HTTP_PORT:-80}:${HTTP_PORT:-80}
      - ${LISTEN_ADDRESS:-127.0.0.1}:${HTTPS_PORT:-443}:${HTTPS_PORT:-443}
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    cap_drop: [ALL]
    cap_add: [NET_BIND_SERVICE]
    security_opt: [no-new-privileges]
    restart: unless-stopped

volumes:
  data:
  sockets:
  certificates:
