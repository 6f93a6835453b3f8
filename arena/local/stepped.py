"""Games with a clock and no gRPC, one at a time, between bots that are asked for each move."""

from collections.abc import Sequence
from time import perf_counter
from typing import Protocol

from arena.replays.format import MatchFacts
from arena.sdk.loading import BotMaker
from arena.sdk.session import BotCrashed, SeatedBot
from arena.seating.lines import final_events
from arena.seating.pipe import BotFailed, BotLog
from arena.seating.table_loop import Reply, local_table, play_table, seat_seed
from referee.clock import Clock
from referee.gin.rules import Rules
from referee.table import Table
from referee.v1.game_pb2 import GameRecord
from referee.v1.referee_pb2 import Fixture


class AskedBot(Protocol):
    """A SteppedBot, a TrustedBot, or one that is being debugged."""

    def sit(self, table: Table, seat: int, rules: Rules, clock: Clock) -> None: ...
    def ask(self, table: Table) -> Reply: ...
    def leave(self, table: Table, seat: int) -> None: ...
    def close(self) -> None: ...


class TrustedBot:
    """A sample neither hangs nor prints, so it is timed in this process and needs no pipe."""

    def __init__(self, maker: BotMaker, log: BotLog) -> None:
        self._maker, self._log = maker, log
        self.stated_parameters = maker.parameters

    def sit(self, table: Table, seat: int, rules: Rules, clock: Clock) -> None:
        self._seated = SeatedBot(self._maker, rules, seat, seat_seed(table, seat), table.game_id)

    def ask(self, table: Table) -> Reply:
        request, began = table.request(), perf_counter()
        try:
            move, melds = self._seated.answer(*request[1:9])
        except BotCrashed as crash:  # as its parameters can make it
            self._log.fault(crash.traceback)
            return Reply(0.0, fault=crash.reason)
        return Reply(perf_counter() - began, move, melds)

    def leave(self, table: Table, seat: int) -> None:
        try:
            self._seated.finish(final_events(table.end(seat)))
        except BotCrashed as crash:
            self._log.fault(crash.traceback)

    def close(self) -> None:
        """It has no process to end."""


def play_stepped(bots: Sequence[AskedBot], match: MatchFacts, fixture: Fixture) -> GameRecord:
    """`bots` are in the order of the match's players."""
    table = local_table(match.id, fixture, match.rules, match.clock)
    seated = [bots[seat ^ table.swapped] for seat in (0, 1)]
    for seat, bot in enumerate(seated):
        bot.sit(table, seat, match.rules, match.clock)
    try:
        play_table(table, lambda seat: seated[seat].ask(table))
    except BotFailed as error:
        in_turn = match.by_seat(fixture.number)[table.game.hand.turn]
        raise BotFailed(error.naming(in_turn["name"])) from None
    for seat, bot in enumerate(seated):
        bot.leave(table, seat)
    return table.record()
