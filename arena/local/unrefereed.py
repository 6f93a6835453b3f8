"""Games between Python bots that share a process, with no clock and no gRPC.

They are played at the referee's own `Table`, so their records are those of a refereed run.
"""

from bdb import BdbQuit
from collections.abc import Iterable, Sequence
from time import perf_counter
from typing import NamedTuple

from arena.sdk.engine_player import EnginePlayer
from arena.sdk.loaded_bot import LoadedBot
from arena.sdk.loading import game_seed
from arena.sdk.session import BotCrashed
from arena.sdk.surroundings import visiting
from referee import wire
from referee.clock import NO_CLOCK
from referee.gin.deal import NONCE_SIZE, commitment
from referee.gin.events import Ending
from referee.gin.rules import Rules
from referee.table import Table
from referee.v1 import referee_pb2 as pb
from referee.v1.game_pb2 import GameRecord

_NONCE = bytes(NONCE_SIZE)
_ANSWERS = [pb.Answer(action=action, card=card) for action, card in wire.ACTION_AND_CARD]


class Fault(NamedTuple):
    """A hook of the match's `player`, 0 or 1, raised."""

    player: int
    traceback: str


class Played(NamedTuple):
    records: list[GameRecord]
    faults: list[Fault]
    seconds: float


def play_fixtures(
    bots: Sequence[LoadedBot], rules: Rules, fixtures: Iterable[pb.Fixture], raising: bool = False
) -> Played:
    """A bot's exception forfeits its game, or if `raising` is raised as it is."""
    began, records, faults = perf_counter(), [], []
    with visiting():
        for fixture in fixtures:
            table = _dealt(fixture, rules)
            for player, crash in _play(table, bots):
                if crash.__cause__ and (raising or isinstance(crash.__cause__, BdbQuit)):
                    raise crash.__cause__
                faults.append(Fault(player, crash.traceback))
            records.append(table.record())
    return Played(records, faults, perf_counter() - began)


def _dealt(fixture: pb.Fixture, rules: Rules) -> Table:
    table = Table(fixture.number + 1, fixture.number, fixture.secret, NO_CLOCK)
    table.nonces = [_NONCE, _NONCE]
    table.deal(rules)
    return table


def _play(table: Table, bots: Sequence[LoadedBot]) -> list[tuple[int, BotCrashed]]:
    game, promise, crashes = table.game, commitment(table.secret), []
    seated = [bots[seat ^ table.swapped] for seat in (0, 1)]
    players = [
        EnginePlayer(bot.maker, game, seat, game_seed(promise, _NONCE, seat))
        for seat, bot in enumerate(seated)
    ]
    seat = -1
    try:
        while game.result is None:
            if seat != game.hand.turn:
                seat = game.hand.turn
                seated[seat].arrive()
            began = perf_counter()
            move, melds = players[seat].decide()
            table.answer(_answer(move, melds), perf_counter() - began)
    except BotCrashed as crash:
        table.forfeit(seat, Ending.CRASH, crash.reason)
        crashes.append((seat ^ table.swapped, crash))
    for seat, player in enumerate(players):
        try:
            seated[seat].arrive()
            player.finish()
        except BotCrashed as crash:
            crashes.append((seat ^ table.swapped, crash))
    return crashes


def _answer(move: int, melds: list[int] | None) -> pb.Answer:
    if melds is None:
        return _ANSWERS[move]
    action, card = wire.ACTION_AND_CARD[move]
    return pb.Answer(action=action, card=card, melds=pb.Melds(melds=melds))
