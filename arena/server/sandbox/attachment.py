"""The standard streams of a process in a container, which the engine carries on one socket."""

import socket
import struct
from contextlib import suppress
from typing import Any

from arena.seating.pipe import CHUNK

_HEADER = struct.Struct(">B3xI")  # before each piece of output: its stream and its length
_STDOUT = 1


class Attachment:
    """With `patience`, a process that says nothing for so many seconds is taken to be gone."""

    def __init__(self, attached: Any, patience: float | None = None) -> None:
        self._attached = attached
        self._socket: socket.socket = getattr(attached, "_sock", attached)
        self._socket.settimeout(patience)
        self._unread = bytearray()

    def write(self, data: bytes) -> None:
        with suppress(OSError):
            self._socket.sendall(data)

    def read(self) -> tuple[bytes, bytes] | None:
        """Wait for output, and return its stdout and its stderr. None once the process is gone."""
        try:
            chunk = self._socket.recv(CHUNK)
        except OSError:
            return None
        if not chunk:
            return None
        unread = self._unread
        unread += chunk
        stdout, stderr, at = bytearray(), bytearray(), 0
        while len(unread) >= (start := at + _HEADER.size):
            stream, size = _HEADER.unpack_from(unread, at)
            if len(unread) < start + size:
                break
            at = start + size
            (stdout if stream == _STDOUT else stderr).extend(unread[start:at])
        del unread[:at]
        return bytes(stdout), bytes(stderr)

    def hang_up(self) -> None:
        """Safe from any thread. It ends every read and write."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.hang_up()
        self._attached.close()
        self._socket.close()
