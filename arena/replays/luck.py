"""How much the cards helped each side, in chances of winning the game.

At each deal and each draw from the stock, luck is the value of what came minus the mean value of
all that could as well have come (the chance terms of AIVAT: Burch and others, 2018). Each term has
mean zero whatever the bots do, and so has their sum up to any ending, a forfeit included.

The value is a chance of winning: a small network reads both hands and gives the odds of each result
of this hand, and a formula gives the chance of winning from the score that each result leads to.
benchmarks/fit_luck.py fits both.
"""

import json
from collections import Counter
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from arena.replays.chances import Chance, Habits, chances
from arena.replays.format import Replay
from arena.replays.luck_features import Columns, Floats, Masks, columns, features
from arena.replays.playback import decisions, redeal

_BITS = 1 << np.arange(52, dtype=np.int64)

# A hand's results in bands of points, from a heavy loss through a void hand to a heavy win.
_WINS = np.array([1, 5, 10, 17, 25, 31, 38, 48, 62])
BAND_STARTS = np.concatenate([[-80], 1 - _WINS[::-1], _WINS])
_POINTS = np.arange(-80, 81)
_BAND_SIZES = np.diff(BAND_STARTS, append=81)


class Model(NamedTuple):
    """A layer's last column is its bias. `slope` and `slack` belong to `win_chance`."""

    layers: list[Floats]
    slope: float
    slack: float


def luck_by_hand(
    replay: Replay, edge: float = 0.0, habits: Sequence[Habits] | None = None
) -> list[float]:
    """Seat 0's luck in each hand; seat 1's is the opposite.

    `edge` is the log odds that seat 0 wins a game, and `habits` are by seat and are added to. They
    make the estimate more precise, and must come from games with other deals.
    """
    if not replay["hands"]:
        return []
    game = redeal(replay)
    events = chances(game, decisions(replay, game), habits or (Counter(), Counter()))
    return weigh(list(events), game.rules.target, edge)


def weigh(events: Sequence[Chance], target: int, edge: float = 0.0) -> list[float]:
    """Seat 0's luck in each hand of one game.

    A draw is set against every card of the stock. A deal is set against the same deal with the
    hands exchanged, which is as likely, and takes two positions where sampling would take dozens.
    """
    deals = np.flatnonzero([event.is_deal for event in events])
    exchanged = [e._replace(held=e.other, other=e.held) for e in events if e.is_deal]
    at = columns([*events, *exchanged])
    row, which = np.nonzero(np.where(at["is_deal"], at["card"], at["stock"])[:, None] & _BITS)
    card, event = _BITS[which], np.concatenate([np.arange(len(events)), deals])[row]

    odds = result_odds(fitted_model().layers, features(at, row, card))
    values = np.einsum("br,rb->r", odds, _stakes(at, target, edge)[row])
    came = values[card == at["card"][row]][: len(events)]
    luck = came - np.bincount(event, values) / np.bincount(event)
    for_first_seat = np.where(at["seat"][: len(events)], -luck, luck)
    return [float(total) for total in np.bincount(at["hand_number"][: len(events)], for_first_seat)]


def _stakes(at: Columns, target: int, edge: float) -> Floats:
    """For each chance, its seat's chance of winning the game after each band of results."""
    model = fitted_model()
    _, first, same = np.unique(2 * at["hand_number"] + at["seat"], True, True)
    score, other_score, seat, multiplier = (
        at[name][first, None] for name in ("score", "other_score", "seat", "multiplier")
    )
    after = win_chance(
        target - score - np.maximum(_POINTS * multiplier, 0),
        target - other_score - np.maximum(-_POINTS * multiplier, 0),
        np.where(seat, -edge, edge) / np.sqrt(2 * target + model.slack),
        model,
    )
    after *= np.maximum(score, other_score) < target  # Hollywood plays on after it is decided
    stakes = np.add.reduceat(after, BAND_STARTS - _POINTS[0], axis=1) / _BAND_SIZES
    return stakes.astype(np.float32)[same]


def result_odds(layers: Sequence[Floats], inputs: Floats) -> Floats:
    """For each position (a column), the chance of each band of results."""
    for layer in layers[:-1]:
        inputs = np.maximum(layer[:, :-1] @ inputs + layer[:, -1:], 0)
    scores = layers[-1][:, :-1] @ inputs + layers[-1][:, -1:]
    odds: Floats = np.exp(scores - scores.max(axis=0))
    odds /= odds.sum(axis=0)
    return odds


def win_chance(needed: Masks, other_needs: Masks, drift: Floats | float, model: Model) -> Floats:
    """Between hands, as in a random walk: a lead counts for more as the end nears, skill less."""
    scale = np.sqrt(np.maximum(needed + other_needs, 0) + model.slack)
    log_odds = model.slope * (other_needs - needed) / scale + drift * scale
    racing = (1 + np.tanh(log_odds / 2)) / 2
    chance: Floats = np.where(needed <= 0, 1, np.where(other_needs <= 0, 0, racing))
    return chance


@cache
def fitted_model() -> Model:
    fitted = json.loads(files("arena.replays").joinpath("luck.json").read_bytes())
    layers = [np.array(layer, dtype=np.float32) for layer in fitted["layers"]]
    return Model(layers, fitted["slope"], fitted["slack"])
