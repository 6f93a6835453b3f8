"""What a Python bot's own process does, whichever wire it is on."""

import os
import sys
from collections.abc import Iterable
from typing import BinaryIO

from arena.sdk.bot import Bot, decide
from arena.sdk.loading import BotMaker, own_traceback
from arena.sdk.view import View
from referee.gin.cards import DECK, CardSet
from referee.gin.events import Dealt, Event
from referee.gin.hand import Phase
from referee.gin.rules import Rules

_as_set = CardSet.from_mask
_NONE = CardSet()


class BotCrashed(Exception):
    """A hook raised. `reason` may be shown to anyone; `traceback` is for the bot's owner."""

    def __init__(self, error: BaseException) -> None:
        starved = isinstance(error, MemoryError)
        self.reason = "ran out of memory" if starved else f"raised {type(error).__name__}"
        self.traceback = own_traceback(error)


class SeatedBot:
    """One instance of a bot in one game."""

    def __init__(self, maker: BotMaker, rules: Rules, seat: int, seed: int) -> None:
        self._maker, self._rules, self._seat, self._seed = maker, rules, seat, seed
        self._observes = maker.bot_class.observe is not Bot.observe
        self._bot: Bot | None = None  # made at the first request, so that its failure forfeits
        self._events: tuple[Event, ...] = ()

    def answer(
        self,
        events: list[Event],
        phase: Phase,
        hand: int,
        upcard: int,
        stock_size: int,
        legal_discards: int,
        legal_knocks: int,
        time_left: float,
    ) -> tuple[int, list[int] | None]:
        for event in events:
            self._events = (event,) if type(event) is Dealt else (*self._events, event)
        view = View(
            self._rules,
            self._seat,
            phase,
            _as_set(hand),
            DECK[upcard],
            stock_size,
            _as_set(legal_discards) if legal_discards else _NONE,
            _as_set(legal_knocks) if legal_knocks else _NONE,
            time_left,
            self._events,
        )
        try:
            bot = self._bot
            if bot is None:
                bot = self._bot = self._maker.new_bot(self._seed)
            if self._observes:
                for event in events:
                    bot.observe(event)
            return decide(bot, view)
        except (Exception, SystemExit) as error:
            self._bot = None
            raise BotCrashed(error) from error

    def finish(self, events: Iterable[Event]) -> None:
        try:
            if self._bot is not None and self._observes:
                for event in events:
                    self._bot.observe(event)
        except (Exception, SystemExit) as error:
            raise BotCrashed(error) from error


class Pacer:
    """How many tables to take, so that the clock is kept even if all of them ask at once."""

    _MEMORY = 10_000  # decisions
    _SHARE_OF_FREE_TIME = 0.4

    def __init__(self, most_tables: int) -> None:
        self.tables = 1
        self._most = most_tables
        self._decisions = 0.0
        self._seconds = 0.0

    def paced(self, decisions: int, seconds: float, move_time: float) -> bool:
        """Count a batch of decisions, and say whether `tables` changed."""
        self._decisions += decisions
        self._seconds += seconds
        if self._decisions > self._MEMORY:
            self._decisions /= 2
            self._seconds /= 2
        affordable = move_time * self._SHARE_OF_FREE_TIME * self._decisions / (self._seconds + 1e-9)
        # A few quick decisions prove little: most bots draw at once and think about the discard.
        tables = max(1, int(min(affordable, self._decisions / 4, self._most)))
        if abs(tables - self.tables) * 8 < self.tables and tables < self._most:
            return False
        changed, self.tables = tables != self.tables, tables
        return changed


def claim_stdio() -> tuple[BinaryIO, BinaryIO]:
    """Keep stdin and stdout for the arena. Whatever the bot prints then goes to stderr, its log."""
    ours = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return ours
