"""Listening sockets, and ports that are known to be free."""

import errno
import socket
from contextlib import ExitStack

from arena.errors import ArenaError


def bound_socket(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise ArenaError(
                f"Port {port} is in use. Stop the program that is using it, or choose another port."
            ) from None
        why = str(error.strerror).partition(" (while")[0]
        raise ArenaError(f"Cannot listen on {host}, port {port}: {why}.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # its connections inherit it
    return listener


def free_ports(*wanted: tuple[str, int]) -> list[int]:
    """For each host and port, the port as given, or any free one for a 0."""
    with ExitStack() as stack:
        return [stack.enter_context(bound_socket(*each)).getsockname()[1] for each in wanted]
