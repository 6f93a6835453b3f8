"""A bot asked for one move at a time, at a table that the caller runs.

It speaks the plain protocol, as an uploaded bot does, so this works in any language.
"""

import threading
import time
from collections.abc import Callable, Mapping
from math import inf

from arena.sdk.parameters import Recorded
from arena.seating import lines
from arena.seating.answers import NOT_ASKED, read_answer, table_of
from arena.seating.move_tags import MoveTaggingLog
from arena.seating.pipe import BotFailed, BotLog, Pipe, ProcessPipe
from arena.seating.process import (
    OUTPUT_PER_REQUEST,
    PLAIN_HINTS,
    SDK_HINTS,
    BotProcess,
    complaint,
    is_refusal,
)
from arena.seating.supervisor import LAST_WORDS_SECONDS
from arena.seating.table_loop import Reply
from referee import wire
from referee.clock import NO_CLOCK, Clock
from referee.gin.events import Ending
from referee.gin.hand import Phase
from referee.gin.moves import KNOCK, STOCK, TAKE, IllegalMove
from referee.gin.rules import Rules
from referee.news import Answer, News
from referee.table import Table
from referee.v1 import referee_pb2 as pb

_WATCH_SECONDS = 0.1
_SECONDS_TO_FINISH = 3.0


class SteppedBot:
    def __init__(
        self,
        open_pipe: Callable[[], Pipe],
        parameters: Mapping[str, str],
        log: BotLog,
        uses_sdk: bool,
    ) -> None:
        self._open_pipe, self._parameters, self._log = open_pipe, parameters, log
        self._hints = SDK_HINTS if uses_sdk else PLAIN_HINTS
        self._process: BotProcess | None = None
        self._clock = NO_CLOCK
        self._deadline = inf
        self._ended = threading.Event()

    def start(self) -> None:
        """Start the bot's process if it has none. Raises BotFailed."""
        if self._process is None:
            self._process = BotProcess(self._open_pipe(), self._log)
            self._process.greet(self._parameters, self._hints)
            self._ended = threading.Event()
            watching = self._process, self._ended
            threading.Thread(target=self._watch, args=watching, daemon=True).start()

    @property
    def is_running(self) -> bool:
        """False once `ask` has found that its process has ended."""
        return self._process is not None

    @property
    def stated_parameters(self) -> dict[str, Recorded]:
        """Those that its process said it plays with, its defaults included."""
        return self._process.parameters if self._process else {}

    def interrupt(self) -> None:
        """From another thread: end its process, so that no call goes on waiting for it."""
        if process := self._process:
            process.expel("was stopped")

    def dismiss(self) -> None:
        """After its last game, whose end it may still be dealing with."""
        try:
            if self._process and isinstance(pipe := self._process.pipe, ProcessPipe):
                pipe.ask_to_end(_SECONDS_TO_FINISH)
        finally:  # Ctrl-C does not reach the bot itself
            self.close()

    def close(self) -> None:
        self._ended.set()
        if self._process:
            self._process.pipe.kill()
            self._process = None

    def sit(self, table: Table, seat: int, rules: Rules, clock: Clock) -> None:
        """Begin a game."""
        self.start()
        self._clock = clock
        terms = pb.GameStart(rules=wire.encode_rules(rules), clock=wire.encode_clock(clock))
        self._tell(News(starts=[table.start(seat, terms)]))

    def ask(self, table: Table) -> Reply:
        """The move that the bot would make now, or BotFailed if it says that it cannot play.

        The table is left as it is.
        """
        process = self._process
        assert process
        request = News(requests=[table.request()])
        process.output_allowed += OUTPUT_PER_REQUEST
        began = time.perf_counter()
        self._deadline = began + table.time_allowed + LAST_WORDS_SECONDS
        self._tell(request)
        heard = self._await_answer(process, table)
        seconds = time.perf_counter() - began
        self._deadline = inf
        is_late = seconds > table.time_allowed
        if heard is None:
            cause = process.cause()
            self.close()
            if not is_late:
                return Reply(seconds, fault=cause, ending=Ending.CRASH)
            if self._hints.no_answer:
                self._log.fault(self._hints.no_answer)
        if heard is None or is_late:
            return Reply(seconds, fault=self._clock.timeout_reason, ending=Ending.TIMEOUT)
        if isinstance(heard, pb.Forfeit):
            return Reply(seconds, fault=heard.reason, ending=wire.ENDINGS[heard.ending])
        _, _, move, melds, _ = heard
        assert isinstance(move, int)
        hand = table.game.hand
        is_discard = move < KNOCK and hand.legal_discards >> move & 1
        if melds is None and (is_discard or (hand.phase is Phase.DRAW and move in (TAKE, STOCK))):
            return Reply(seconds, move)  # which spares nearly every move the copy below
        try:
            hand.copy().play(move, melds)
        except IllegalMove as error:
            return Reply(seconds, fault=str(error), ending=Ending.ILLEGAL_MOVE)
        return Reply(seconds, move, melds)

    def leave(self, table: Table, seat: int) -> None:
        """Tell the bot how the game ended."""
        self._tell(News(ends=[table.end(seat)]))
        if self._process and isinstance(pipe := self._process.pipe, ProcessPipe):
            pipe.catch_up_log()  # or a replay could be made before its last lines came

    def _watch(self, process: BotProcess, ended: threading.Event) -> None:
        """One thread for the process's life, as a timer for each move costs more than the move."""
        while not ended.wait(_WATCH_SECONDS):
            if time.perf_counter() > self._deadline:
                return process.expel(self._clock.timeout_reason)
        return None

    def _await_answer(self, process: BotProcess, table: Table) -> Answer | pb.Forfeit | None:
        """None if the bot's process has ended."""
        for messages in process.messages:
            for message in messages:
                if is_refusal(message):
                    self._deadline = inf
                    self.close()
                    raise BotFailed(complaint(message))
                if fault := complaint(message):
                    self._log.fault(fault)
                if table_of(message, (table.id,)) == table.id:
                    return read_answer(message, table.id, table.request_id, 0)
                if "move" in message:
                    self._log.fault(NOT_ASKED)
        return None

    def _tell(self, news: News) -> None:
        if self._process:
            if isinstance(self._log, MoveTaggingLog):
                self._log.follow(news, self._process.pipe)
            self._process.pipe.write(lines.write_news(news))
