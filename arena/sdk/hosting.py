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
        told = self._events + tuple(events)
        for event in events:
            if type(event) is Dealt:
                told = told[told.index(event) :]
        self._events = told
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
            told,
        )
        try:
            bot = self._bot
            if bot is None:
                bot = self._bot = self._maker.new_bot(self._seed)
            if self._maker.observes:
                for event in events:
                    bot.observe(event)
            return decide(bot, view)
        except (Exception, SystemExit) as error:
            self._bot = None
            raise BotCrashed(error) from error

    def finish(self, events: Iterable[Event]) -> None:
        try:
            if self._bot is not None and self._maker.observes:
                for event in events:
                    self._bot.observe(event)
        except (Exception, SystemExit) as error:
            raise BotCrashed(error) from error


def claim_stdio() -> tuple[BinaryIO, BinaryIO]:
    """Keep stdin and stdout for the arena. Whatever the bot prints then goes to stderr, its log."""
    ours = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return ours
