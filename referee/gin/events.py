"""What one seat is told. Pairs are (mine, my opponent's), and no event holds a hidden card."""

from enum import StrEnum
from typing import Literal, NamedTuple, TypeAlias

from referee.gin.cards import DECK, Card, CardSet
from referee.gin.moves import KNOCK, PASS, STOCK, TAKE
from referee.gin.showdown import Outcome, Spread


class Ending(StrEnum):
    TARGET = "target"
    STALLED = "stalled"
    ILLEGAL_MOVE = "illegal_move"
    TIMEOUT = "timeout"
    CRASH = "crash"
    LEFT = "left"
    WALKOVER = "walkover"

    @property
    def is_forfeit(self) -> bool:
        return self not in (Ending.TARGET, Ending.STALLED, Ending.WALKOVER)


class Dealt(NamedTuple):
    """A hand begins. `dealer` says whether I dealt; `sheets` has a pair for each score sheet."""

    number: int
    dealer: bool
    hand: CardSet
    upcard: Card
    knock_limit: int
    multiplier: int
    sheets: tuple[tuple[int, int], ...]
    kind: Literal["deal"] = "deal"


MoveKind: TypeAlias = Literal["pass", "take", "stock", "discard", "knock"]


class Moved(NamedTuple):
    """Someone moved. `card` is None for a pass and for my opponent's draw from the stock."""

    kind: MoveKind
    mine: bool
    card: Card | None


class HandEnded(NamedTuple):
    """Both hands are shown. `knocked` and `won` speak of me, and are None in a void hand."""

    outcome: Outcome
    knocked: bool | None
    won: bool | None
    points: int
    spreads: tuple[Spread, Spread]
    kind: Literal["showdown"] = "showdown"


class GameEnded(NamedTuple):
    """The last event. `won` is None in a draw; `scores` include bonuses."""

    ending: Ending
    won: bool | None
    scores: tuple[int, int]
    kind: Literal["end"] = "end"


Event: TypeAlias = Dealt | Moved | HandEnded | GameEnded


def _as_told(kind: MoveKind) -> list[tuple[Moved, Moved]]:
    return [
        (
            Moved(kind, True, None if kind == "pass" else card),
            Moved(kind, False, None if kind in ("pass", "stock") else card),
        )
        for card in DECK
    ]


# Made once, since there are so few: TOLD[move][card id] is (for the mover, for the opponent).
TOLD = {PASS: _as_told("pass"), TAKE: _as_told("take"), STOCK: _as_told("stock")}
TOLD |= dict.fromkeys(range(KNOCK), _as_told("discard"))
TOLD |= dict.fromkeys(range(KNOCK, PASS), _as_told("knock"))
