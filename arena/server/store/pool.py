"""Connections to Redis that never run out, and that are given up soon if they die in silence."""

import socket
import time
from contextlib import suppress
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

import redis

_IDLE_SECONDS = 1
_PING_SECONDS = 2
# The system gives up on a machine that has been silent for 5 s, whether we were sending or waiting.
_TCP_OPTIONS = {
    "TCP_KEEPIDLE": 2,
    "TCP_KEEPALIVE": 2,  # macOS's name for it
    "TCP_KEEPINTVL": 1,
    "TCP_KEEPCNT": 3,
    "TCP_USER_TIMEOUT": 5_000,
}


class Pool(redis.ConnectionPool):
    """It has no limit, because the threads that use it have theirs.

    Waiting for one could deadlock, since a transaction holds one while it reads with another.
    """

    def __init__(self, max_connections: int = 2**31, **options: Any) -> None:
        super().__init__(max_connections=max_connections, **options)
        self._last_used: WeakKeyDictionary[Any, float] = WeakKeyDictionary()

    def get_connection(self, *_: Any, **__: Any) -> Any:
        """One that has lain idle is tried first, which unlike a write can be done in vain."""
        connection: Any = super().get_connection()
        idle = time.monotonic() - self._last_used.get(connection, time.monotonic())
        if idle > _IDLE_SECONDS and not _answers(connection):
            connection.disconnect()  # its next command dials again
            self.disconnect(inuse_connections=False)  # the others have lain idle for longer
        return connection

    def release(self, connection: Any) -> None:
        self._last_used[connection] = time.monotonic()
        super().release(connection)


@cache
def tcp_options() -> dict[int, int]:
    """Those that this system has."""
    found = {}
    with socket.socket() as trial:
        for name, value in _TCP_OPTIONS.items():
            with suppress(AttributeError, OSError):
                trial.setsockopt(socket.IPPROTO_TCP, option := getattr(socket, name), value)
                found[option] = value
    return found


def _answers(connection: Any) -> bool:
    try:
        connection.send_command("PING")
        return bool(connection.can_read(_PING_SECONDS) and connection.read_response())
    except redis.RedisError as error:
        return isinstance(error, redis.ResponseError)  # a refusal is an answer too
