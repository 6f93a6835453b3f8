"""The replay of one game, and how it is made from the referee's record. Pairs are by seat."""

import secrets
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache, partial
from math import isfinite
from typing import NotRequired

from typing_extensions import TypedDict  # pydantic reads only this one on Python 3.11

from arena.sdk.parameters import Recorded
from arena.v1 import things_pb2
from referee.clock import Clock
from referee.gin.cards import NAMES
from referee.gin.deal import commitment, shuffled_deck
from referee.gin.events import Ending
from referee.gin.game import Game
from referee.gin.hand import Hand
from referee.gin.moves import MOVE_NAMES
from referee.gin.rules import Rules
from referee.seats import player_in
from referee.v1.game_pb2 import GameRecord
from referee.wire import ENDINGS, decode_clock, decode_rules

FORMAT = 1
FORFEITS = [ending.value for ending in Ending if ending.is_forfeit]


class Player(TypedDict):
    """`given` names those of the `parameters` that the run set; the others are defaults."""

    name: str
    version: int
    fingerprint: NotRequired[str]
    parameters: NotRequired[dict[str, Recorded]]
    given: NotRequired[list[str]]


class Competition(TypedDict):
    kind: str
    name: str


class ReplayClock(TypedDict):
    move_time: float
    bank: float


class ReplayHand(TypedDict):
    dealer: int
    cards: list[str]
    upcard: str
    stock: str
    knock_limit: int
    moves: list[str]
    times: NotRequired[list[int]]
    knocker: int | None
    melds: list[list[str]]
    layoffs: list[str]
    deadwood: list[int] | None
    outcome: str
    winner: int | None
    points: int


class Printed(TypedDict):
    """What a seat's bot printed while it chose one move."""

    seat: int
    hand: int
    move: int
    text: str


class Adjustment(TypedDict):
    """A seat's adjusted score is its plain score minus its `luck`."""

    model: str
    luck: list[float]


class Question(TypedDict):
    """What `compare` was asked. `games` is None if it was to stop at its verdict."""

    labels: list[str]
    bounds: list[float]
    error_rate: float
    games: int | None


class Run(TypedDict):
    """What it takes to add a local run's games up again. The `bots` are in the order given."""

    bots: list[str]
    luck: NotRequired[str]
    compare: NotRequired[Question]


class Replay(TypedDict):
    format: int
    id: str
    competition: Competition | None
    match: str
    number: int
    ended_at: str
    players: list[Player]
    rules: dict[str, int | bool]
    clock: ReplayClock | None
    commitment: str | None
    secret: str | None
    nonces: list[str]
    hands: list[ReplayHand]
    ending: str
    reason: str | None
    winner: int | None
    scores: list[int]
    sheets: list[list[int]]
    adjustment: NotRequired[Adjustment]
    seed: NotRequired[str]
    run: NotRequired[Run]
    arena_version: NotRequired[str]
    printed: NotRequired[list[Printed]]


@dataclass(frozen=True)
class MatchFacts:
    """What the games of one match have in common. Player 0 has seat 0 in even-numbered games."""

    id: str
    players: tuple[Player, Player]
    rules: Rules
    clock: Clock
    competition: Competition | None = None
    seed: str | None = None
    """A local run's."""
    printed: dict[int, dict[tuple[int, int, int], Printed]] = field(default_factory=dict)
    """By game number, and then by hand, move and seat. Only a local run adds any."""
    run: Run | None = None

    def by_seat(self, number: int) -> list[Player]:
        return [self.players[player_in(seat, number)] for seat in (0, 1)]

    def forfeit_in_words(self, record: GameRecord) -> str:
        loser = self.by_seat(record.number)[1 - record.winner]["name"]
        return f"{loser} forfeits game {self.id}-{record.number}: it {record.reason}."


def local_match_id() -> str:
    """By chance, since a seed gives other games with other bots, or with bots that ignore it."""
    return secrets.choice("abcdef") + secrets.token_hex(6)[1:]  # so that it is never a number


@cache
def arena_version() -> str:
    from importlib.metadata import version  # noqa: PLC0415 (it takes 10 ms)

    return version("gin-arena")


def hosted_facts(
    competition: things_pb2.Competition, match: things_pb2.Match, fingerprints: Sequence[str] = ()
) -> MatchFacts:
    first, second = (Player(name=player.name, version=player.version) for player in match.players)
    for player, fingerprint in zip((first, second), fingerprints, strict=False):
        if fingerprint:
            player["fingerprint"] = fingerprint
    return MatchFacts(
        str(match.id),
        (first, second),
        decode_rules(competition.rules),
        decode_clock(competition.clock),
        Competition(kind=competition.kind, name=competition.name),
    )


def expand(match: MatchFacts, record: GameRecord) -> Replay:
    ending, clock = ENDINGS[record.ending], match.clock
    is_timed = isfinite(clock.move_time + clock.bank)  # JSON has no infinity
    hands: list[ReplayHand] = []
    sheets = [[0, 0]] * match.rules.sheets
    if ending is not Ending.WALKOVER:
        game = new_game(match.rules, record.secret, record.nonces)
        for _ in recorded_moves(record, game):
            pass
        for hand, recorded in zip(game.hands, record.hands, strict=False):
            hands.append(describe_hand(hand))
            hands[-1]["times"] = recorded.times[:]
        sheets = [list(sheet.points) for sheet in game.sheets]
    replay: Replay = {
        "format": FORMAT,
        "id": f"{match.id}-{record.number}",
        "competition": match.competition,
        "match": match.id,
        "number": record.number,
        "ended_at": f"{datetime.fromtimestamp(record.ended_at, UTC):%Y-%m-%dT%H:%M:%SZ}",
        "players": match.by_seat(record.number),
        "rules": match.rules.as_dict(),
        "clock": {"move_time": clock.move_time, "bank": clock.bank} if is_timed else None,
        "commitment": commitment(record.secret).hex() if record.secret else None,
        "secret": record.secret.hex() or None,
        "nonces": [nonce.hex() for nonce in record.nonces],
        "hands": hands,
        "ending": ending.value,
        "reason": record.reason or None,
        "winner": record.winner if record.HasField("winner") else None,
        "scores": record.scores[:],
        "sheets": sheets,
    }
    if record.HasField("adjustment"):
        luck = record.adjustment.millionths
        replay["adjustment"] = {"model": record.adjustment.model, "luck": [luck / 1e6, -luck / 1e6]}
    if match.seed is not None:
        replay["seed"], replay["arena_version"] = match.seed, arena_version()
    if record.arena_version:
        replay["arena_version"] = record.arena_version
    if match.run:
        replay["run"] = deepcopy(match.run)
    if printed := match.printed.get(record.number):
        replay["printed"] = [printed[moment].copy() for moment in sorted(printed)]
    return replay


def new_game(rules: Rules, secret: bytes, nonces: Sequence[bytes]) -> Game:
    return Game(rules, partial(shuffled_deck, secret, (nonces[0], nonces[1])))


def recorded_moves(record: GameRecord, game: Game) -> Iterator[int]:
    """Play the record into a new `game`, pausing before each move that a bot chose."""
    for recorded in record.hands:
        made, moves, melds = game.hand.moves, recorded.moves, recorded.melds[:]
        while len(made) < len(moves):
            yield (move := moves[len(made)])
            game.play(move, melds)


def describe_hand(hand: Hand) -> ReplayHand:
    """All that follows from the deck and the moves."""
    deck, end = hand.deck, hand.showdown
    return {
        "dealer": hand.dealer,
        "cards": [_names(sorted(deck[:10])), _names(sorted(deck[10:20]))],
        "upcard": NAMES[deck[20]],
        "stock": _names(deck[21:]),
        "knock_limit": hand.knock_limit,
        "moves": [MOVE_NAMES[move] for move in hand.moves],
        "knocker": end.knocker if end else None,
        "melds": [list(map(str, s.melds)) for s in end.spreads] if end else [[], []],
        "layoffs": [str(spread.layoffs) for spread in end.spreads] if end else ["", ""],
        "deadwood": [spread.deadwood for spread in end.spreads] if end else None,
        "outcome": end.outcome.value if end else "unfinished",
        "winner": end.winner if end else None,
        "points": end.points if end else 0,
    }


def _names(cards: Sequence[int]) -> str:
    return " ".join([NAMES[card] for card in cards])
