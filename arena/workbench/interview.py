"""A bot asked for one move at a time, at a table that the caller runs.

It speaks the plain protocol, as an uploaded bot does, so this works in any language.
"""

import sys
import threading
import time
from typing import NamedTuple

from arena.runner import lines
from arena.runner.bridge import OUTPUT_PER_REQUEST, BridgedBot
from arena.runner.pipe import BotLog, ProcessPipe
from arena.runner.spec import BotSpec
from referee import wire
from referee.clock import Clock
from referee.gin.moves import IllegalMove
from referee.gin.rules import Rules
from referee.table import Table
from referee.v1 import referee_pb2 as pb


class Reply(NamedTuple):
    """A legal move, or else the `fault` that would forfeit the game, as in "raised KeyError"."""

    seconds: float
    move: int = -1
    melds: list[int] | None = None
    fault: str = ""


class Interview(BridgedBot):
    def __init__(self, spec: BotSpec, log: BotLog) -> None:
        command = spec.run or (sys.executable, "-P", "-m", "arena.sdk.stdio", str(spec.main))
        super().__init__(lambda: ProcessPipe(command, spec.folder, log), spec.parameters, log)

    def sit(self, table: Table, seat: int, rules: Rules, clock: Clock) -> None:
        """Begin a game, and start the bot's process if it has none."""
        self.start()
        frame = pb.RefereeFrame()
        terms = pb.GameStart(rules=wire.encode_rules(rules), clock=wire.encode_clock(clock))
        table.tell_start(seat, frame, terms)
        self._tell(frame)

    def ask(self, table: Table, patience: float) -> Reply:
        """The move that the bot would make now. The table is left as it is."""
        pipe = self._pipe
        assert pipe
        request, heard = pb.RefereeFrame.FromString(table.request()), pb.BotFrame()
        self._output_allowed += OUTPUT_PER_REQUEST
        timer = threading.Timer(
            min(patience, threading.TIMEOUT_MAX), self._expel, [pipe, "ran out of time"]
        )
        timer.daemon = True
        timer.start()
        began = time.perf_counter()
        self._tell(request)
        asked = {table.id: table.request_id}
        while not (heard.answers or heard.forfeits) and (batch := next(self._messages, None)):
            for message in batch:
                self._translate(message, asked, heard)
        seconds = time.perf_counter() - began
        timer.cancel()
        if heard.forfeits:
            return Reply(seconds, fault=heard.forfeits[0].reason)
        if not heard.answers:
            fault = self._cause(pipe)
            self._stop()
            return Reply(seconds, fault=fault)
        answer = heard.answers[0]
        move = wire.MOVES[answer.action, answer.card]
        melds = answer.melds.melds[:] if answer.HasField("melds") else None
        try:
            table.game.hand.copy().play(move, melds)
        except IllegalMove as error:
            return Reply(seconds, fault=str(error))
        return Reply(seconds, move, melds)

    def leave(self, table: Table, seat: int) -> None:
        """Tell the bot how the game ended."""
        self._tell(pb.RefereeFrame(ends=[table.end(seat)]))

    def _tell(self, frame: pb.RefereeFrame) -> None:
        if self._pipe:
            self._pipe.write(lines.from_frame(frame))


def make_move(table: Table, move: int, melds: list[int] | None, now: float) -> None:
    action, card = wire.ACTION_AND_CARD[move]
    named = None if melds is None else pb.Melds(melds=melds)
    table.answer(pb.Answer(action=action, card=card, melds=named), now)
