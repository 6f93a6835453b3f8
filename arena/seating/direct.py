"""A trusted Python bot in its own process, which dials the referee itself.

That spares every move two translations. Its stdio carries only invitations and faults.
"""

import faulthandler
import json
import os
import sys
import threading
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from itertools import chain
from math import inf
from mmap import mmap
from pathlib import Path
from queue import SimpleQueue
from tempfile import NamedTemporaryFile
from typing import BinaryIO, NoReturn

from arena.endpoint import Endpoint
from arena.sdk.deciding import LONGEST_TRACEBACK, WATCH_SECONDS, Deciding
from arena.sdk.jsonlines import Json
from arena.sdk.loading import BrokenBot, load
from arena.sdk.session import claim_stdio
from arena.seating.joint_seat import JointSeat
from arena.seating.pipe import BotLog, Pipe
from arena.seating.process import SDK_HINTS, BotProcess, complaint
from arena.seating.python_seat import PythonSeat
from arena.seating.seat import Invitation
from arena.seating.supervisor import LAST_WORDS_SECONDS, BotSupervisor, Breakdown
from referee.clock import Clock
from referee.garbage import collect_garbage_seldom
from referee.gin.events import Ending

_SHORTEST_GUARD = 1.0  # seconds; a busy machine can hold up a thread for less than that


class DirectBot(BotSupervisor):
    def __init__(
        self, open_pipe: Callable[[], Pipe], parameters: Mapping[str, str], log: BotLog
    ) -> None:
        super().__init__(open_pipe, parameters, log, SDK_HINTS)
        self._deciding = Deciding()

    @property
    def thinking_seconds(self) -> float:
        return self._deciding.thinking_seconds

    def _greet(self, process: BotProcess) -> None:
        process.output_allowed = inf  # the bot's own printing never reaches this pipe
        shared = NamedTemporaryFile(prefix="arena-deciding-", buffering=0)  # noqa: SIM115
        try:
            shared.write(bytes(Deciding.SIZE))
            self._deciding = Deciding(mmap(shared.fileno(), Deciding.SIZE))
            process.greet(self._parameters, self._hints, deciding=shared.name)
        finally:
            with suppress(FileNotFoundError):  # the bot's process removes it once it has it open
                shared.close()

    def _sit(self, process: BotProcess, invitation: Invitation | JointSeat) -> Breakdown | None:
        assert isinstance(invitation, Invitation), "it can only dial a referee"
        deciding, left = self._deciding, threading.Event()
        process.pipe.write(json.dumps(asdict(invitation)).encode() + b"\n")
        threading.Thread(target=_watch, args=(process, deciding, left), daemon=True).start()
        try:
            for message in chain.from_iterable(process.messages):
                if "error" not in message:
                    return None
                self.log.fault(complaint(message))
        finally:
            left.set()
        if deciding.overtime > 0:
            return Breakdown(Ending.TIMEOUT, Clock(*deciding.clock).timeout_reason, deciding.table)
        return Breakdown(Ending.CRASH, process.cause(), deciding.table)


def _watch(process: BotProcess, deciding: Deciding, left: threading.Event) -> None:
    while not left.wait(WATCH_SECONDS):
        if deciding.overtime > LAST_WORDS_SECONDS:
            return process.expel("ran out of time")
    return None


def main() -> NoReturn:
    """Python's own exit could wait for ever on a thread, with no one left to notice an orphan."""
    try:
        _take_seats()
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


def _take_seats() -> None:
    collect_garbage_seldom()
    stdin, stdout = claim_stdio()

    def say(message: Json) -> None:
        stdout.write(json.dumps(message).encode() + b"\n")
        stdout.flush()

    def complain(fault: str) -> None:
        say({"error": fault[-LONGEST_TRACEBACK:]})

    hello = json.loads(stdin.readline())
    invitations: SimpleQueue[Json] = SimpleQueue()
    threading.Thread(target=_read_until_orphaned, args=(stdin, invitations), daemon=True).start()
    # Windows shares a temporary file only with those who open it as one.
    shared = os.open(hello["deciding"], os.O_RDWR | getattr(os, "O_TEMPORARY", 0))
    deciding = Deciding(mmap(shared, Deciding.SIZE))
    with suppress(OSError):
        Path(hello["deciding"]).unlink()  # or it would be left behind if the arena were killed
    guard = partial(_guard, deciding)
    try:
        maker = load(sys.argv[1], hello["parameters"])
    except BrokenBot as error:
        return complain(str(error))
    seat = PythonSeat(maker, complain, deciding, guard)
    deciding.report_hangs(complain, guard)
    while True:
        say({"tables": 1, "parameters": maker.parameters})
        invitation = invitations.get()
        seat.play(Invitation(Endpoint(**invitation.pop("referee")), **invitation))
        sys.stderr.flush()


def _read_until_orphaned(stdin: BinaryIO, invitations: SimpleQueue[Json]) -> None:
    try:
        for line in stdin:
            invitations.put(json.loads(line))
    finally:
        os._exit(0)


def _guard(deciding: Deciding) -> None:
    """If the bot never lets go of the interpreter no thread can run, but this timer can."""
    longest_decision = sum(deciding.clock)
    if longest_decision < inf:
        seconds = max(longest_decision + 2 * WATCH_SECONDS, _SHORTEST_GUARD)
        faulthandler.dump_traceback_later(seconds, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    main()
