"""Crowds of remote bots, for less memory than a process each."""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from queue import Empty, LifoQueue
from typing import cast

from arena.address import Address
from arena.client.connection import Connection
from arena.client.remote import RemoteBot
from arena.local.bot_log import TerminalLog
from arena.local.launch import launch
from arena.packaging.spec import BotSpec, prepared
from arena.seating.seat import Invitation
from arena.seating.supervisor import BotSupervisor
from arena.v1.lobby_pb2 import Arrival

ROOT = Path(__file__).parents[2]


@contextmanager
def crowd(url: str, tokens: Sequence[str]) -> Iterator[None]:
    """Connect a copy of `simple` for each token. Each has its own connection to the lobby."""
    command = [sys.executable, "-m", "tools.harness.crowd", url]
    with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, text=True) as process:
        print(*tokens, file=process.stdin, flush=True)
        yield


class _Borrower:
    """Stands in for a bot's own process, and borrows one from the crowd for each match."""

    has_ended = False

    def __init__(self, spec: BotSpec, idle: LifoQueue[BotSupervisor]) -> None:
        self._spec, self._idle, self.pid = spec, idle, os.getpid()

    def start(self) -> None:
        pass

    def play(self, invitation: Invitation) -> None:
        try:
            supervisor = self._idle.get_nowait()
        except Empty:
            supervisor = launch(self._spec, TerminalLog(self._spec.name))
        supervisor.play(invitation)
        self._idle.put(supervisor)

    def close(self) -> None:
        pass


def _connect_until_stdin_closes(address: Address, spec: BotSpec) -> None:
    borrower = cast(BotSupervisor, _Borrower(spec, LifoQueue()))
    for token in sys.stdin.readline().split():
        bot = RemoteBot(
            Connection(replace(address, token=token)),
            lambda: borrower,
            Arrival(fingerprint="simple"),
            tell=lambda _: None,
        )
        threading.Thread(target=bot.wait_for_matches, daemon=True).start()
    sys.stdin.read()
    os._exit(0)  # the borrowed processes end with their pipes


if __name__ == "__main__":
    with prepared("simple") as simple:
        _connect_until_stdin_closes(Address.parse(sys.argv[1]), simple)
