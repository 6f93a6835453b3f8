"""A TCP relay on loopback that can delay what it carries, cut it, or go down."""

import asyncio
import math
import threading
from concurrent.futures import Future
from contextlib import suppress


class Relay:
    """Use it in a `with`. `delay` is added in each direction, and `port` is its own.

    While it is `down`, it closes new connections, and loses all that the open ones carry.
    With a `rate`, it carries that many bytes a second each way, and the rest waits in a queue.
    """

    def __init__(self, target: str, delay: float = 0.0, port: int = 0) -> None:
        self._host, _, self._port = target.rpartition(":")
        self._delay, self._own_port = delay, port
        self.down = False
        self.rate = math.inf
        self._silenced: set[asyncio.StreamWriter] = set()
        self._writers: list[asyncio.StreamWriter] = []

    def __enter__(self) -> "Relay":
        port: Future[int] = Future()
        self._thread = threading.Thread(target=asyncio.run, args=(self._serve(port),))
        self._thread.start()
        self.address = f"127.0.0.1:{port.result()}"
        return self

    def __exit__(self, *_: object) -> None:
        self.cut()
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()

    def cut(self) -> bool:
        """Break every connection, and lose what is on its way. Says whether any was open."""
        writers = [writer for writer in list(self._writers) if not writer.is_closing()]
        for writer in writers:
            self._loop.call_soon_threadsafe(writer.transport.abort)
        return bool(writers)

    def silence(self) -> None:
        """The open connections lose all that they carry from now on, and new ones work."""
        self._silenced = set(self._writers)

    async def _serve(self, port: Future[int]) -> None:
        self._loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
        async with await asyncio.start_server(self._join, "127.0.0.1", self._own_port) as server:
            port.set_result(server.sockets[0].getsockname()[1])
            await self._stop.wait()

    async def _join(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if self.down:
            return writer.close()
        self._writers.append(writer)
        with suppress(OSError, asyncio.CancelledError):
            far_reader, far_writer = await asyncio.open_connection(self._host, self._port)
            self._writers.append(far_writer)
            await asyncio.gather(self._carry(reader, far_writer), self._carry(far_reader, writer))
        return writer.close()

    async def _carry(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        def deliver(data: bytes) -> None:
            if not (writer.is_closing() or self.down or writer in self._silenced):
                writer.write(data)

        with suppress(OSError):
            while data := await reader.read(1 << 16):
                self._loop.call_later(self._delay, deliver, data)
                if self.rate < math.inf:
                    await asyncio.sleep(len(data) / self.rate)
        self._loop.call_later(self._delay, writer.close)
