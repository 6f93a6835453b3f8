#!/bin/sh
# `arena` in a container: never as root, and with the Redis password that was generated for it.
set -eu

if [ "$(id -u)" = 0 ]; then
    # A worker starts as root only to join the Docker socket's group, which differs between hosts.
    group=arena
    [ ! -S /var/run/docker.sock ] || group=$(stat -c %g /var/run/docker.sock)
    exec setpriv --reuid arena --regid arena --groups "$group" "$0" "$@"
fi

if [ -f /secrets/redis.conf ]; then
    read -r _ password < /secrets/redis.conf
    export ARENA_REDIS_URL="${ARENA_REDIS_URL:-redis://:$password@redis:6379/0}"
fi
export HOME=/tmp ARENA_DATA="${ARENA_DATA:-/data}"
exec /opt/arena/bin/arena "$@"
