# Where the site's port is opened. compose.yaml takes one of these, as ARENA_WEB_TLS says.

services:
  web-tls-true:
    ports:
      - ${ARENA_PUBLISH_ON:-0.0.0.0}:${ARENA_WEB_PORT:-8080}:${ARENA_WEB_PORT:-8080}
    environment:
      FORWARDED_ALLOW_IPS:

  web-tls-false:
    ports:
      - ${ARENA_WEB_HOST:-127.0.0.1}:${ARENA_WEB_PORT:-8080}:${ARENA_WEB_PORT:-8080}
    environment:
      # A proxy on this machine arrives from the gateway of whichever network Docker has chosen.
      FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-10.0.0.0/8,172.16.0.0/12,192.168.0.0/16}
