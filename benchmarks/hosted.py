"""A real `arena serve` for benchmarks, and crowds of remote bots to connect to it."""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

from arena.address import Address
from arena.client.connection import Connection
from arena.client.remote import RemoteBot
from arena.runner.keeper import Keeper
from arena.runner.python_seat import PythonSeat
from arena.runner.spec import locate
from arena.sdk.loading import load
from arena.v1.lobby_pb2 import Arrival

ROOT = Path(__file__).parents[1]


@contextmanager
def hosted_arena(*flags: str, **settings: object) -> Iterator[Any]:
    """A tests.hosted.running.Arena, which has no annotations, in a throw-away folder."""
    running = import_module("tests.hosted.running")
    with TemporaryDirectory() as folder, running.Arena(Path(folder), *flags, **settings) as arena:
        yield arena


@contextmanager
def crowd(url: str, tokens: Sequence[str], processes: int = 1) -> Iterator[None]:
    """Connect a copy of `simple` for each token. Each has its own connection, but not a process."""
    command = [sys.executable, "-m", "benchmarks.hosted", url]
    with ExitStack() as stack:
        for share in range(processes):
            process = subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, text=True)
            stack.enter_context(process)
            print(*tokens[share::processes], file=process.stdin, flush=True)
        yield


class _SeatAsKeeper(PythonSeat):
    def start(self) -> None:
        pass

    def close(self) -> None:
        pass


def _connect_until_stdin_closes(address: Address) -> None:
    maker, warn = load(locate("simple")[0]), partial(print, file=sys.stderr)
    for token in sys.stdin.readline().split():
        bot = RemoteBot(
            Connection(replace(address, token=token)),
            lambda: cast(Keeper, _SeatAsKeeper(maker, warn)),
            Arrival(fingerprint="simple"),
            tell=lambda _: None,
        )
        threading.Thread(target=bot.wait_for_matches, daemon=True).start()
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    _connect_until_stdin_closes(Address.parse(sys.argv[1]))
