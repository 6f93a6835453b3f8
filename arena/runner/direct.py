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
from arena.runner.keeper import Keeper, Sitting
from arena.runner.pipe import Pipe
from arena.runner.python_seat import PythonSeat
from arena.runner.seat import Invitation
from arena.sdk.hosting import claim_stdio
from arena.sdk.jsonlines import Json
from arena.sdk.loading import BrokenBot, is_arena_code, load

_WATCH_SECONDS = 0.2
_LONGEST_TRACEBACK = 8_000


class DirectBot(Keeper):
    OUTPUT_AT_FIRST = inf  # the bot's own printing never reaches this pipe

    def _sit(self, pipe: Pipe, invitation: Invitation) -> Sitting:
        pipe.write(json.dumps(asdict(invitation)).encode() + b"\n")
        for messages in self._messages:
            for message in messages:
                if "error" not in message:
                    return Sitting.MATCH_OVER
                self.log.fault(message["error"])
                if message.get("hung"):
                    return Sitting.HUNG
        return Sitting.DIED


def main() -> NoReturn:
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
        say({"error": str(error)[-_LONGEST_TRACEBACK:]})
        os._exit(1)
    seat = PythonSeat(maker, lambda fault: say({"error": fault[-_LONGEST_TRACEBACK:]}))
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


def _watch(seat: PythonSeat, say: Callable[[Json], None]) -> None:
    """Report where the bot is stuck once its clock has run out."""
    while time.monotonic() < seat.overdue_at + _WATCH_SECONDS:
        # If the bot never lets go of the interpreter, this thread cannot run, but that timer can.
        if seat.longest_decision < inf:
            faulthandler.dump_traceback_later(seat.longest_decision + 2, exit=True)
        time.sleep(_WATCH_SECONDS)
    stack = traceback.extract_stack(sys._current_frames()[threading.main_thread().ident or 0])
    own = [frame for frame in stack if not is_arena_code(frame.filename)]
    where = "".join(traceback.format_list(own))[-_LONGEST_TRACEBACK:].rstrip()
    say({"error": f"The bot ran out of time here, and is started again:\n{where}", "hung": True})


if __name__ == "__main__":
    main()
