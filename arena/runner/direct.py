"""A trusted Python bot in its own process, which dials the referee itself.

That spares every move two translations. Its stdio carries only invitations and faults.
"""

import faulthandler
import gc
import json
import os
import sys
import threading
import time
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
from arena.sdk.hosting import SeatedBot, claim_stdio
from arena.sdk.jsonlines import Json
from arena.sdk.loading import BrokenBot, load
from arena.sdk.stdio import LONGEST_TRACEBACK, WATCH_SECONDS, where_stuck
from referee.v1 import referee_pb2 as pb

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


class _WatchedSeat(PythonSeat):
    """A bot may hang in its very first decision, before the watching thread knows its clock."""

    _guarded = False

    def guard(self) -> None:
        """If the bot never lets go of the interpreter no thread can run, but this timer can."""
        if self.longest_decision < inf:
            faulthandler.dump_traceback_later(self.longest_decision + _SLACK_SECONDS, exit=True)
        else:
            faulthandler.cancel_dump_traceback_later()

    def _answer(self, games: dict[int, SeatedBot], requests: list[pb.Request]) -> pb.BotFrame:
        if not self._guarded:
            self._guarded = True
            self.guard()
        return super()._answer(games, requests)


def main() -> NoReturn:
    gc.set_threshold(20_000)  # open games hold many objects and no cycles
    stdin, stdout = claim_stdio()

    def say(message: Json) -> None:
        stdout.write(json.dumps(message).encode() + b"\n")
        stdout.flush()

    hello = json.loads(stdin.readline())
    invitations: SimpleQueue[Json] = SimpleQueue()
    threading.Thread(target=_read_until_orphaned, args=(stdin, invitations), daemon=True).start()
    try:
        maker = load(Path(sys.argv[1]), hello["parameters"])
    except BrokenBot as error:
        say({"error": str(error)[-LONGEST_TRACEBACK:]})
        os._exit(1)
    seat = _WatchedSeat(maker, lambda fault: say({"error": fault[-LONGEST_TRACEBACK:]}))
    threading.Thread(target=_watch, args=(seat, say), daemon=True).start()
    while True:
        say({"tables": 1})
        invitation = invitations.get()
        seat.play(Invitation(Endpoint(**invitation.pop("referee")), **invitation))
        sys.stderr.flush()


def _read_until_orphaned(stdin: BinaryIO, invitations: SimpleQueue[Json]) -> None:
    for line in stdin:
        invitations.put(json.loads(line))
    os._exit(0)


def _watch(seat: _WatchedSeat, say: Callable[[Json], None]) -> None:
    """Report where the bot is stuck once its clock has run out."""
    while time.monotonic() < seat.overdue_at + WATCH_SECONDS:
        seat.guard()
        time.sleep(WATCH_SECONDS)
    where = where_stuck()
    say({"error": f"The bot ran out of time here, and is started again:\n{where}", "hung": True})


if __name__ == "__main__":
    main()
