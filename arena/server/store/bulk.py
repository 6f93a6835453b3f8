"""Bulk downloads run in the gaps between the API's other requests.

A thread that computes holds Python's lock for 5 ms at a time, and a page needs that lock again
after each of its many calls to Redis. So all downloads share one thread, which waits while any
request is being answered. The lock belongs to the process, and so does the state here.
"""

import asyncio
import threading
import time
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

_LEAST_SHARE = 0.1  # of the time, which downloads get even if the requests never pause
_LONGEST_WAIT = 1.0
_SENDING_SECONDS = 0.003  # what a part costs after it has left this thread


class _Traffic(threading.Condition):
    requests = 0


class _Thread(threading.local):
    working_since: float | None = None  # None on a thread that does not make way


_traffic, _thread = _Traffic(), _Thread()
_downloads = ThreadPoolExecutor(1, "downloads")


@contextmanager
def held_back() -> Iterator[None]:
    """Around the answering of a request."""
    with _traffic:
        _traffic.requests += 1
    try:
        yield
    finally:
        with _traffic:
            _traffic.requests -= 1
            if not _traffic.requests:
                _traffic.notify_all()


async def in_the_gaps(parts: Iterator[T]) -> AsyncIterator[T]:
    """One part is made at a time, so a slow reader costs neither memory nor the thread."""
    loop = asyncio.get_running_loop()
    while (part := await loop.run_in_executor(_downloads, _next, parts)) is not None:
        yield part


@contextmanager
def giving_way() -> Iterator[None]:
    """Around the API's own bulk work, whose thread then waits for requests as downloads do."""
    _thread.working_since = time.monotonic()
    try:
        yield
    finally:
        _thread.working_since = None


def make_way() -> None:
    """For any long loop that a download may run. It does nothing on other threads."""
    if _thread.working_since is not None:
        worked = time.monotonic() - _thread.working_since
        time.sleep(0)  # a request that has just arrived needs Python's lock to say so
        with _traffic:
            _traffic.wait_for(
                lambda: not _traffic.requests, min(worked / _LEAST_SHARE, _LONGEST_WAIT)
            )
        _thread.working_since = time.monotonic()


def _next(parts: Iterator[T]) -> T | None:
    _thread.working_since = time.monotonic() - _SENDING_SECONDS
    part = next(parts, None)
    make_way()
    return part
