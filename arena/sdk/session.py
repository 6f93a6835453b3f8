"""What a Python bot's own process does, whichever wire it is on."""

import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from math import inf
from time import perf_counter
from typing import Any, BinaryIO, cast

from arena.sdk.batching import BatchingBot, is_batched, prepare_moves
from arena.sdk.bot import Bot, decide
from arena.sdk.deciding import Deciding
from arena.sdk.loading import BotMaker, own_traceback
from arena.sdk.pacing import Pacer
from arena.sdk.printing import Moment, TaggingStream
from arena.sdk.view import View
from referee.gin.cards import DECK, CardSet
from referee.gin.events import Dealt, Event, Moved
from referee.gin.hand import Phase
from referee.gin.rules import Rules

_as_set = CardSet.from_mask
_NONE = CardSet()


class BotCrashed(Exception):
    """A hook raised. `reason` may be shown to anyone; `traceback` is for the bot's owner."""

    def __init__(self, error: BaseException) -> None:
        starved = isinstance(error, MemoryError)
        self.reason = "ran out of memory" if starved else f"raised {type(error).__name__}"
        self.error, self.traceback = error, own_traceback(error)


Request = tuple[int, list[Event], Phase, int, int, int, int, int, float]
"""A table, and then the arguments of `SeatedBot.look`."""
MoveOrCrash = tuple[int, list[int] | None] | BotCrashed
Answer = tuple[int, MoveOrCrash, float]
"""A table, its move and melds or else its crash, and the seconds to charge to it."""


class SeatedBot:
    """One instance of a bot in one game."""

    def __init__(self, maker: BotMaker, rules: Rules, seat: int, seed: int, game: str = "") -> None:
        self._game = game
        self._maker, self._rules, self._seat, self._seed = maker, rules, seat, seed
        self._bot: Bot | None = None  # made at the first request, so that its failure forfeits
        self._events: tuple[Event, ...] = ()

    @property
    def moment(self) -> Moment:
        """printing.py asks this of the SeatedBot that it finds on the call stack."""
        if not (events := self._events):
            return Moment(self._game, self._seat, 0, 0)
        return Moment(self._game, self._seat, cast("Dealt", events[0]).number + 1, len(events))

    def answer(self, *position: Any) -> tuple[int, list[int] | None]:
        """The move and its melds. It takes the arguments of `look`."""
        return self.decide(*self.look(*position))

    def look(
        self,
        events: list[Event],
        phase: Phase,
        hand: int,
        upcard: int,
        stock_size: int,
        legal_discards: int,
        legal_knocks: int,
        time_left: float,
    ) -> tuple[Bot, View]:
        """Tell the bot what has happened, and return it with the view that it must decide."""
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
                if phase is Phase.DISCARD:
                    events = self._resume_turn(bot, view, events)
            if self._maker.observes:
                for event in events:
                    bot.observe(event)
        except (Exception, SystemExit) as error:
            raise self.crash(error) from error
        return bot, view

    def decide(self, bot: Bot, view: View) -> tuple[int, list[int] | None]:
        try:
            return decide(bot, view)
        except (Exception, SystemExit) as error:
            raise self.crash(error) from error

    def crash(self, error: BaseException) -> BotCrashed:
        """A bot that has raised hears no more of its game."""
        self._bot = None
        return BotCrashed(error)

    def finish(self, events: Iterable[Event]) -> None:
        self._events = ()
        try:
            if self._bot is not None and self._maker.observes:
                for event in events:
                    self._bot.observe(event)
        except (Exception, SystemExit) as error:
            raise BotCrashed(error) from error

    def _resume_turn(self, bot: Bot, view: View, events: list[Event]) -> list[Event]:
        """A restarted process can join a game in mid-turn, and `discard` may rely on a note that
        `take_upcard` made. So that is asked again, in vain. Returns the events that came after it.
        """
        earlier = _before_drawing(view)
        heard = len(events) - (len(view.events) - len(earlier.events))
        for event in events[:heard]:
            bot.observe(event)
        bot.take_upcard(earlier)
        return events[heard:]


def _before_drawing(view: View) -> View:
    """The view in which the bot that is now discarding was last offered the upcard."""
    *moves, draw = view.moves
    assert draw.card
    first_turn = all(move.kind == "pass" for move in moves)
    forced = first_turn and len(moves) == 2
    kept: list[Moved] = [] if forced else moves
    return replace(
        view,
        phase=Phase.FIRST_UPCARD if first_turn else Phase.DRAW,
        hand=view.hand - draw.card,
        stock_size=view.stock_size + (draw.kind == "stock"),
        legal_discards=_NONE,
        legal_knocks=_NONE,
        events=(view.deal, *kept),
    )


class OpenGames:
    """The games that a process has open, by table. It keeps `deciding` up to date."""

    def __init__(self, maker: BotMaker, deciding: Deciding, most_tables: float = inf) -> None:
        self.batched = is_batched(maker.bot_class)
        self._maker, self._deciding, self._pacer = maker, deciding, Pacer(most_tables)
        self._games: dict[int, SeatedBot] = {}
        self._was_asked = False
        self._quickest_call = inf
        self._fixed_seconds = 0.0  # since the last rest

    @property
    def tables(self) -> int:
        """How many games it would like to have open."""
        return self._pacer.tables

    def start(self, table: int, rules: Rules, seat: int, seed: int, game: str = "") -> None:
        self._games[table] = SeatedBot(self._maker, rules, seat, seed, game)

    def turn_to(self, table: int, now: float, time_left: float) -> SeatedBot:
        """The game's bot, which is about to think."""
        self._deciding.begin(table, now, time_left)
        return self._games[table]

    def answer(self, requests: Iterable[Request]) -> Iterator[list[Answer]]:
        """In the order asked. The answers in one list must reach the referee together."""
        if not self.batched:
            return self._answer_singly(requests)
        waiting = list(requests)
        is_first, self._was_asked = not self._was_asked, self._was_asked or bool(waiting)
        if is_first and any(_in_mid_game(request[1]) for request in waiting):
            # The last process died. If one of these games killed it, no other should pay again.
            return (self._answer_together([request]) for request in waiting)
        return iter([self._answer_together(waiting)] if waiting else [])

    def finish(self, table: int, events: Iterable[Event]) -> None:
        _, bank = self._deciding.clock
        game = self.turn_to(table, perf_counter(), bank)
        del self._games[table]
        game.finish(events)

    def drop_all(self) -> None:
        """Forget the games that a match has left open."""
        self._games.clear()

    def rest(self, decisions: int, seconds: float) -> bool:
        """All that had arrived has been dealt with. Returns whether `tables` has changed."""
        self._deciding.rest(seconds)
        # What a call costs whatever its size is a reason for more tables, and not for fewer.
        fixed, self._fixed_seconds = self._fixed_seconds, 0.0
        return self._pacer.paced(decisions, max(seconds - fixed, 0.0))

    def _answer_singly(self, requests: Iterable[Request]) -> Iterator[list[Answer]]:
        outcome: MoveOrCrash
        games, begin, began = self._games, self._deciding.begin, perf_counter()
        # Every decision comes through here, and a call with * costs several plain ones.
        for table, events, phase, hand, upcard, stock, discards, knocks, time_left in requests:
            begin(table, began, time_left)
            game = games[table]
            try:
                bot, view = game.look(
                    events, phase, hand, upcard, stock, discards, knocks, time_left
                )
                outcome = game.decide(bot, view)
            except BotCrashed as crash:
                outcome = crash
            yield [(table, outcome, perf_counter() - began)]
            began = perf_counter()

    def _answer_together(self, requests: list[Request]) -> list[Answer]:
        """Each game pays for its own hooks, and for an even share of the call that they share."""
        began = last = perf_counter()

        def lap() -> float:
            nonlocal last
            before, last = last, perf_counter()
            return last - before

        move_time, _ = self._deciding.clock
        # As with a silent seat: the free time of every game, but only one bank.
        allowed = (len(requests) - 1) * move_time + max(request[-1] for request in requests)
        looks: dict[int, tuple[Bot, View]] = {}
        outcomes: dict[int, MoveOrCrash] = {}
        spent: dict[int, float] = {}
        for request in requests:
            table = request[0]
            try:
                looks[table] = self.turn_to(table, began, allowed).look(*request[1:])
            except BotCrashed as crash:
                outcomes[table] = crash
            spent[table] = lap()
        if looks:
            self.turn_to(next(iter(looks)), began, allowed)
            errors = prepare_moves(cast("list[tuple[BatchingBot, View]]", list(looks.values())))
            call = lap()
            if all(error is None for error in errors):
                # A cost that does not grow with the rows is a reason for more tables, not fewer.
                self._quickest_call = min(self._quickest_call, call)
                self._fixed_seconds += self._quickest_call
            for (table, look), error in zip(looks.items(), errors, strict=True):
                game = self.turn_to(table, began, allowed)
                try:
                    outcomes[table] = game.decide(*look) if error is None else game.crash(error)
                except BotCrashed as crash:
                    outcomes[table] = crash
                spent[table] += call / len(looks) + lap()
        return [(table, outcomes[table], seconds) for table, seconds in spent.items()]


def _in_mid_game(events: list[Event]) -> bool:
    """Whether a game's first request holds moves of the bot's own."""
    return any(type(event) is Moved and event.mine for event in events)


def claim_stdio() -> tuple[BinaryIO, BinaryIO]:
    """Keep stdin and stdout for the arena. Whatever the bot prints then goes to stderr, its log."""
    ours = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr = TaggingStream(sys.stderr)
    return ours
