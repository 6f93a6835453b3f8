"""Ports that stay free until their test listens on them, and while its server restarts."""

import socket
from collections.abc import Iterator
from contextlib import suppress

from arena.errors import ArenaError
from arena.server.hosting.ports import free_ports

_BLOCK = 200


def _own_ports() -> Iterator[int]:
    """A process holds the first port of each block that it uses, so no other takes that block."""
    held = []
    for first in range(10_000, 32_000, _BLOCK):  # below those that the system hands out for port 0
        with suppress(OSError):
            held.append(socket.create_server(("127.0.0.1", first)))
            yield from range(first + 1, first + _BLOCK)


_candidates = _own_ports()


def free_port() -> int:
    while True:
        with suppress(ArenaError):
            return free_ports(("127.0.0.1", next(_candidates)))[0]
