"""A trusted Python bot in its own process, which dials the referee itself.

That spares every move two translations. Its stdio carries only invitations and faults.
"""

import faulthandler
import json
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import asdict
from math import inf
from pathlib import Path
from queue import SimpleQueue
from typing import BinaryIO, NoReturn

from arena.runner.endpoint import Endpoint
from arena.runner.keeper import Keeper, Sitting, complaint
from arena.runner.pipe import Pipe
from arena.runner.python_seat import PythonSeat
from arena.runner.seat import Invitation
from arena.sdk.hosting import claim_stdio
from arena.sdk.jsonlines import Json
from arena.sdk.loading import BrokenBot, load
from arena.sdk.stdio import LONGEST_TRACEBACK, WATCH_SECONDS, where_stuck
from referee.garbage import collect_garbage_seldom

_SLACK_SECONDS = 2.0


class DirectBot(Keeper):
    OUTPUT_AT_FIRST = inf  # the bot's own printing never reaches this pipe
    NOT_READY = "The bot is still being imported, or is in its setup."

    def _sit(self, pipe: Pipe, invitation: Invitation) -> Sitting:
        pipe.write(json.dumps(asdict(invitation)).encode() + b"\n")
        for messages in self._messages:
            for message in messages:
                if "error" not in message:
                    return Sitting.MATCH_OVER
                self.log.fault(complaint(message))
                if message.get("hung"):
                    self._stop()
                    return Sitting.REPLACED
        return Sitting.DIED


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
    try:
        seat = PythonSeat(load(Path(sys.argv[1]), hello["parameters"]), complain, _guard)
    except BrokenBot as error:
        return complain(str(error))
    threading.Thread(target=_watch, args=(seat, say), daemon=True).start()
    while True:
        say({"tables": 1})
        invitation = invitations.get()
        seat.play(Invitation(Endpoint(**invitation.pop("referee")), **invitation))
        sys.stderr.flush()


def _read_until_orphaned(stdin: BinaryIO, invitations: SimpleQueue[Json]) -> None:
    try:
        for line in stdin:
            invitations.put(json.loads(line))
    finally:
        os._exit(0)


def _watch(seat: PythonSeat, say: Callable[[Json], None]) -> None:
    """Report where the bot is stuck once its clock has run out."""
    while time.monotonic() < seat.overdue_at + WATCH_SECONDS:
        _guard(seat.longest_decision)
        time.sleep(WATCH_SECONDS)
    where = where_stuck()
    say({"error": f"The bot ran out of time here, and is started again:\n{where}", "hung": True})


def _guard(longest_decision: float) -> None:
    """If the bot never lets go of the interpreter no thread can run, but this timer can."""
    if longest_decision < inf:
        faulthandler.dump_traceback_later(longest_decision + _SLACK_SECONDS, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    main()
