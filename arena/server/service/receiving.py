"""Timing an upload by its last byte, for the API and the site alike."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import ExitStack, asynccontextmanager

from arena.server.store import Store


@asynccontextmanager
async def receiving(
    store: Store, read: Callable[[], Awaitable[bytes]]
) -> AsyncIterator[Awaitable[tuple[bytes, int]]]:
    """Gives what `read` returns, and when it did. Deadlines wait for the block to store it.

    Reading begins at once, because finding out who is calling may have to wait for a thread.
    """
    with ExitStack() as until_stored:

        async def read_and_time() -> tuple[bytes, int]:
            return await read(), until_stored.enter_context(store.bots.arrivals.now())

        reading = asyncio.create_task(read_and_time())
        try:
            yield reading
        finally:
            reading.cancel()
            await asyncio.gather(reading, return_exceptions=True)
