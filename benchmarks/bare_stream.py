"""Just enough HTTP/2 for one short gRPC stream.

A hundred grpcio clients in one process delay each other as much as the server that they measure.
"""

import asyncio
from abc import ABC, abstractmethod
from typing import cast

_DATA, _HEADERS, _SETTINGS, _PING, _WINDOW_UPDATE = 0, 1, 4, 6, 8
_ACK, _END_HEADERS = 1, 4
_INITIAL_WINDOW_SIZE = b"\0\4"
_WINDOW = (1 << 30).to_bytes(4)  # never used up, so never renewed


class BareStream(asyncio.Protocol, ABC):
    def __init__(self, path: str, first_message: bytes) -> None:
        self._path, self._first_message = path, first_message
        self._frames = self._messages = b""

    @abstractmethod
    def message_received(self, message: bytes) -> None: ...

    def send(self, message: bytes) -> None:
        self._write(_DATA, 0, 1, len(message).to_bytes(5) + message)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._transport.write(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")
        self._write(_SETTINGS, 0, 0, _INITIAL_WINDOW_SIZE + _WINDOW)
        self._write(_WINDOW_UPDATE, 0, 0, _WINDOW)
        headers = {":method": "POST", ":scheme": "http", ":path": self._path, ":authority": "x"}
        headers |= {"content-type": "application/grpc", "te": "trailers"}
        block = "".join(f"\0{len(k):c}{k}{len(v):c}{v}" for k, v in headers.items())
        self._write(_HEADERS, _END_HEADERS, 1, block.encode())
        self.send(self._first_message)

    def data_received(self, data: bytes) -> None:
        frames = self._frames + data
        while len(frames) >= (end := 9 + int.from_bytes(frames[:3])):
            kind, flags, payload, frames = frames[3], frames[4], frames[9:end], frames[end:]
            if kind == _DATA:
                self._messages += payload
            elif kind in (_SETTINGS, _PING) and not flags & _ACK:
                self._write(kind, _ACK, 0, payload if kind == _PING else b"")
        self._frames = frames
        while len(self._messages) >= (end := 5 + int.from_bytes(self._messages[1:5])):
            message, self._messages = self._messages[5:end], self._messages[end:]
            self.message_received(message)

    def _write(self, kind: int, flags: int, stream: int, payload: bytes) -> None:
        head = len(payload).to_bytes(3) + bytes([kind, flags]) + stream.to_bytes(4)
        self._transport.write(head + payload)
