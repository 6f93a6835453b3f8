"""Private referees on loopback: one in a thread of this process, and more in processes."""

import asyncio
import os
import secrets
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Protocol

import psutil

from arena.endpoint import Endpoint
from arena.errors import Unavailable
from referee.garbage import collect_garbage_seldom
from referee.server import running_referee

if sys.platform == "win32":
    from asyncio import run
else:
    from uvloop import run  # a message costs about a third less


@contextmanager
def local_referee() -> Iterator[tuple[Endpoint, str]]:
    """Yield its address and its key."""
    key = secrets.token_urlsafe()
    port: Future[int] = Future()
    stop: Future[None] = Future()

    async def serve() -> None:
        try:
            async with running_referee("127.0.0.1:0", key) as bound:
                port.set_result(bound)
                await asyncio.wrap_future(stop)
        except Exception as error:
            port.set_exception(error)

    thread = threading.Thread(target=run, args=(serve(),), daemon=True)
    thread.start()
    try:
        yield Endpoint(f"127.0.0.1:{port.result()}"), key
    finally:
        stop.set_result(None)
        thread.join()


class LocalReferee(Protocol):
    def address_and_key(self) -> tuple[Endpoint, str]:
        """It waits until the referee has started."""

    def cpu_seconds(self) -> float: ...


class RefereeThread:
    """Made from what `local_referee` yields. Its time includes all else that this process does."""

    def __init__(self, address_and_key: tuple[Endpoint, str]) -> None:
        self._address_and_key = address_and_key

    def address_and_key(self) -> tuple[Endpoint, str]:
        return self._address_and_key

    def cpu_seconds(self) -> float:
        return time.process_time()


class RefereeProcess:
    """Python runs one thread at a time, so a further referee needs a process. Use `closing`."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            # Its own group, so that Ctrl-C reaches only us.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._greeting: list[str] = []
        self._lock = threading.Lock()

    def address_and_key(self) -> tuple[Endpoint, str]:
        assert self._process.stdout
        with self._lock:
            self._greeting = self._greeting or self._process.stdout.readline().split()
        if not self._greeting:
            raise Unavailable(
                "A further referee process could not be started. Try again with --referees 1."
            )
        return Endpoint(self._greeting[0]), self._greeting[1]

    def cpu_seconds(self) -> float:
        with suppress(psutil.Error):
            top = psutil.Process(self._process.pid)  # in a Windows venv, only a launcher
            return sum(sum(each.cpu_times()[:2]) for each in (top, *top.children()))
        return 0.0

    def close(self) -> None:
        with self._process:
            self._process.kill()


def _serve_until_orphaned() -> None:
    collect_garbage_seldom()
    with local_referee() as (endpoint, key):
        print(endpoint.address, key, flush=True)
        sys.stdin.read()
        os._exit(0)


if __name__ == "__main__":
    _serve_until_orphaned()
