"""One call to the API: its token, its rate, its threads, and the file that it brings."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from typing import IO, Any, ParamSpec, TypeVar

import grpc

from arena import errors
from arena.address import Address
from arena.server.access.callers import Caller, admit
from arena.server.access.limits import Throttle
from arena.server.access.workers import PROCESS_HEADER, RELEASE_HEADER, Worker, identify_worker
from arena.server.store import Store, bulk
from arena.server.store.connection import explained
from arena.v1.arena_pb2 import Chunk

P = ParamSpec("P")
Reply = TypeVar("Reply")

_STALLED_SECONDS = 60
_FOR_WORKERS = ThreadPoolExecutor(4)


@dataclass(frozen=True)
class Call:
    store: Store
    address: Address
    throttle: Throttle
    context: "grpc.aio.ServicerContext[Any, Any]"

    def header(self, name: str) -> str:
        return str(dict(tuple(self.context.invocation_metadata() or ())).get(name, ""))

    @property
    def token(self) -> str:
        return self.header("authorization").removeprefix("Bearer").removeprefix("bearer").strip()

    async def admit(self, door: bool = False, uploading: bool = False) -> Caller:
        return await in_thread(
            admit,
            self.store,
            self.throttle,
            self.token,
            self._host(),
            registering=door,
            uploading=uploading,
        )

    async def as_worker(self, work: Callable[[Worker], Reply]) -> Reply:
        """Invited workers have threads of their own, so that members never wait behind them."""
        shown = self.token, self.header(RELEASE_HEADER), self.header(PROCESS_HEADER)

        def admitted() -> Reply:
            try:
                worker = identify_worker(self.store, *shown)
            except errors.Unauthenticated:
                self.throttle.admit(self._host())
                raise
            return work(worker)

        with explained():
            return await asyncio.get_running_loop().run_in_executor(_FOR_WORKERS, admitted)

    def transferring(self, caller: Caller) -> AbstractContextManager[None]:
        return self.throttle.transfer(caller.token_digest or self._host())

    def _host(self) -> str:
        return self.context.peer().rpartition(":")[0]


@contextmanager
def woken_by(store: Store, topic: str) -> Iterator[Callable[[float], Awaitable[None]]]:
    """Gives a function that sleeps for so many seconds, or until a wake-up has come."""
    loop, woken = asyncio.get_running_loop(), asyncio.Event()

    async def sleep(seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await woken.wait()
        woken.clear()

    with store.wakeups.listening(topic, lambda: loop.call_soon_threadsafe(woken.set)):
        yield sleep


async def receive(first: Chunk, rest: AsyncIterator[Chunk], file: IO[bytes], limit: float) -> None:
    chunk = first
    while file.tell() + len(chunk.data) <= limit:
        file.write(chunk.data)
        if chunk.last:
            file.seek(0)
            return
        chunk = await next_chunk(rest)
    raise errors.OverLimit(f"The file is over the limit of {limit / (1 << 20):.0f} MB.")


async def next_chunk(chunks: AsyncIterator[Chunk]) -> Chunk:
    try:
        return await asyncio.wait_for(anext(aiter(chunks)), _STALLED_SECONDS)
    except (StopAsyncIteration, TimeoutError):
        raise errors.ArenaError(
            "The file stopped arriving before its end. Send it again."
        ) from None


async def in_thread(work: Callable[P, Reply], *args: P.args, **kwargs: P.kwargs) -> Reply:
    with explained(), bulk.held_back():
        return await asyncio.to_thread(work, *args, **kwargs)
