"""What each move of a game cost, in chances of winning, judged from what its seat could see.

The judge is given only what a bot is, so it cannot be told a hidden card. Luck's network would not
do, because it sees both hands.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import dist, sqrt
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from typing_extensions import TypedDict  # pydantic reads only this one on Python 3.11

from arena.analysis.explanations import explain, subject_for
from arena.analysis.luck import chances, version_for
from arena.champion import Memory
from arena.champion.networks import is_fitted
from arena.replays.format import Replay
from arena.replays.playback import decisions, redeal, rules_of
from arena.replays.text import layout
from arena.replays.verify import verify
from arena.sdk import View
from arena.sdk.engine import KNOCK, MOVE_NAMES, PASS, best_melds

METHOD = 2
"""It is part of a judge's version. Raise it when the same judge would give another analysis."""

_SPREADS = 2.0
_EVEN_GAME_FLOOR = 0.015
_LEAST_FLOOR = 0.0005
_DIGITS = 5

Kind = Literal["drawing", "discarding", "knocking"]
KINDS: tuple[Kind, ...] = ("drawing", "discarding", "knocking")
MoveValues = Mapping[int, Sequence[float]]
"""For every legal move, the seat's chance of winning after it, by each of several estimates."""


class Judge(NamedTuple):
    """`move_values` works as the function of that name in `arena.champion` does."""

    move_values: Callable[[Sequence[View], Sequence[Memory]], NDArray[np.float64]]
    version: str


class Comparison(NamedTuple):
    """A move beside the best one. `chance` is that of winning after the best."""

    best: int
    chance: float
    cost: float
    noise: float


class JudgedMove(TypedDict):
    """docs/analysis.md describes the keys."""

    hand: int
    move: int
    seat: int
    kind: Kind
    played: str
    best: str
    chance: float
    cost: float
    noise: float
    mistake: bool
    cards: str
    upcard: str
    stock_size: int
    explanation: str


class GameAnalysis(TypedDict):
    """All that the viewer shows, as JSON. `chances` are those of `luck.chances`."""

    game: str
    judge: str
    luck_model: str
    fitted_rules: bool
    chances: list[list[list[float]]]
    decisions: list[JudgedMove]


def analyse_game(replay: Replay, judge: Judge) -> GameAnalysis:
    """Raises BadReplay if the replay fails verification."""
    judged = list(judge_moves(replay, judge))
    return {
        "game": replay["id"],
        "judge": judge.version,
        "luck_model": version_for(replay),
        "fitted_rules": is_fitted(rules_of(replay)),
        "chances": [
            [[round(winning, 3), round(luck, 3)] for winning, luck in hand]
            for hand in chances(replay)
        ],
        "decisions": judged,
    }


def judge_moves(
    replay: Replay, judge: Judge, seats: Sequence[int] = (0, 1)
) -> Iterator[JudgedMove]:
    """Every decision of those seats, in order. A forfeit is not a move, and so costs nothing."""
    verify(replay)
    if not replay["hands"]:
        return
    game = redeal(replay)
    asked = [(each, View.of(game.hand)) for each in decisions(replay, game) if each.seat in seats]
    memories = {seat: [Memory()] for seat in seats}  # before each hand
    for hand in game.hands[:-1]:
        for seat, own in memories.items():
            own.append(own[-1].after(hand.events[seat]))
    remembered = [memories[view.seat][view.deal.number] for _, view in asked]
    tables = judge.move_values([view for _, view in asked], remembered)
    for (decision, view), table in zip(asked, tables, strict=True):
        legal, played = np.flatnonzero(~np.isnan(table[:, 0])), decision.move
        values = dict(zip(legal.tolist(), table[legal].tolist(), strict=True))
        best, chance, cost, noise = compare_move(values, played)
        cost, noise = round(cost, _DIGITS), round(noise, _DIGITS)
        subject = subject_for(replay["players"][decision.seat]["name"])
        yield {
            "hand": decision.number.hand,
            "move": decision.number.move,
            "seat": decision.seat,
            "kind": _kind(played, best),
            "played": MOVE_NAMES[played],
            "best": MOVE_NAMES[best],
            "chance": round(chance, _DIGITS),
            "cost": cost,
            "noise": noise,
            "mistake": cost > noise,
            "cards": layout(view.hand.mask, best_melds(view.hand.mask)),
            "upcard": str(view.upcard),
            "stock_size": view.stock_size,
            "explanation": explain(view, played, best, subject) if cost > noise else "",
        }


def compare_move(values: MoveValues, played: int) -> Comparison:
    """`noise` is the largest cost that could be the judge's own error.

    The estimates share their training, so they agree more than they should, and a floor is needed.
    As a game is decided, all costs and errors shrink with p(1 − p), where p is the chance of
    winning. So does the floor, and a blunder is then still flagged.
    """
    means = {move: sum(estimates) / len(estimates) for move, estimates in values.items()}
    best = max(means, key=lambda move: (means[move], move == played))
    chance = means[best]
    cost = chance - means[played]
    spread = dist(values[best], [each + cost for each in values[played]]) / sqrt(
        len(values[best]) - 1
    )
    floor = max(_EVEN_GAME_FLOOR * 4 * chance * (1 - chance), _LEAST_FLOOR)
    return Comparison(best, chance, cost, max(floor, _SPREADS * spread))


def _kind(played: int, best: int) -> Kind:
    if played >= PASS:
        return "drawing"
    return "knocking" if max(played, best) >= KNOCK else "discarding"
