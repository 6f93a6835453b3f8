"""How much the cards helped each side, in chances of winning the game.

At each deal and each draw from the stock, luck is the value of what came minus the mean value of
all that could as well have come (the chance terms of AIVAT: Burch and others, 2018). Each term has
mean zero whatever the bots do, and so has their sum up to any ending, a forfeit included.

The value is a chance of winning. A model of each bot's policy predicts play up to a knock or the
next draw. There a small network reads both hands and gives the odds of each result of this hand,
and a formula gives the chance of winning from the score that each result leads to.
tools/fit_luck.py fits the network and the formula.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib.resources import files
from itertools import groupby
from typing import NamedTuple

import numpy as np

from arena.analysis.features import features
from arena.analysis.lookahead import Lines, knock_points, look_ahead
from arena.analysis.masks import Floats, Masks, each_card, fitting
from arena.analysis.policy_model import PolicyModel
from arena.analysis.trajectory import DEALT, DRAWN, Columns, Positions, Step, columns, trajectory
from arena.replays.format import Replay, new_game, recorded_moves
from arena.replays.playback import decisions, redeal
from referee.gin.cards import ALL_CARDS
from referee.gin.hand import DEAD_STOCK
from referee.gin.moves import PASS, STOCK
from referee.gin.rules import Rules
from referee.v1.game_pb2 import GameRecord

MODEL_VERSION = "1"
"""It changes whenever the weights or the method do, since a game's luck then changes too."""

_OTHER_DEALS = 8
_GROUPS = 4
_BITS = 1 << np.arange(52, dtype=np.int64)

# A hand's results in bands of points, from a heavy loss through a void hand to a heavy win.
_MOST = 80
_WINS = np.array([1, 5, 10, 17, 25, 31, 38, 48, 62])
BAND_STARTS = np.concatenate([[-_MOST], 1 - _WINS[::-1], _WINS])
_POINTS = np.arange(-_MOST, _MOST + 1)
_BAND_SIZES = np.diff(BAND_STARTS, append=_MOST + 1).astype(np.float32)
_VOID = (BAND_STARTS == 0)[:, None]


class ValueModel(NamedTuple):
    """A layer's last column is its bias. `slope` and `slack` belong to `win_chance`."""

    layers: list[Floats]
    slope: float
    slack: float


class Chance(NamedTuple):
    """How a game stands for seat 0 after a deal or a move, to someone who sees both hands."""

    winning: float
    luck: float
    """What the deal or the draw from the stock added to it. Other moves have none."""


def game_luck(rules: Rules, record: GameRecord) -> float:
    """Seat 0's luck in a game, judged from that game alone; seat 1's is the opposite."""
    if not record.hands:
        return 0.0
    game = new_game(rules, record.secret, record.nonces)
    hands = _hands(trajectory(game, recorded_moves(record, game)))
    return sum(sum(estimate_luck(seen, rules, policies)) for seen, policies in hands)


def luck_by_hand(replay: Replay) -> list[float]:
    """Seat 0's luck in each hand; seat 1's is the opposite."""
    return [sum(chance.luck for chance in hand) for hand in chances(replay)]


def chances(replay: Replay) -> list[list[Chance]]:
    """For each hand, how the game stands after its deal and then after each of its `moves`.

    So `chances(replay)[2][5]` follows the fifth move of the third hand. The last is the result.
    """
    if not replay["hands"]:
        return []
    game, found = redeal(replay), list[list[Chance]]()
    moves = (decision.move for decision in decisions(replay, game))
    for seen, policies in _hands(trajectory(game, moves)):
        at, lucks = columns(seen), iter(estimate_luck(seen, game.rules, policies))
        real, move = Positions.of(at), at["move"]
        kinds = move == DEALT, (move == DRAWN) | (move >= 0) & (move < PASS), move >= PASS
        lines = [Lines(real.only(r), r, np.ones(len(r))) for r in map(np.flatnonzero, kinds)]
        values = _values(at, lines, game.rules, policies, 0.0)
        if found:
            racing = float(_stakes(at, game.rules.target, 0.0)[0, 0, _MOST])
            found[-1][-1] = found[-1][-1]._replace(winning=racing)
        hand = [Chance(values[0], next(lucks))]
        for step, after in zip(seen[1:], [*values[2:], 0.0], strict=False):
            if step.move == DRAWN:
                hand.append(Chance(values[seen.index(step)], next(lucks)))
            elif step.move != STOCK:
                hand.append(Chance(after, 0.0))
        found.append(hand)
    result = {0: 1.0, 1: 0.0, None: 0.5}[replay["winner"]]
    found[-1][-1] = found[-1][-1]._replace(winning=result)
    return found


def _hands(steps: Iterable[Step]) -> Iterator[tuple[list[Step], Sequence[PolicyModel]]]:
    """Each hand's steps, with policy models that are learnt from the hands before it."""
    policies = PolicyModel(), PolicyModel()
    for _, hand in groupby(steps, lambda step: step.hand_number):
        yield (seen := list(hand)), policies
        for seat, bot in enumerate(policies):
            bot.learn(seen, seat)


def estimate_luck(
    seen: Sequence[Step], rules: Rules, policies: Sequence[PolicyModel], edge: float = 0.0
) -> list[float]:
    """Seat 0's luck at each deal and draw.

    `policies` are by seat, and `edge` is the log odds that seat 0 wins a game. They make the
    estimate more precise, and must have been learnt from other deals.
    """
    chances = columns([step for step in seen if step.move in (DEALT, DRAWN)])
    real, is_deal = Positions.of(chances), chances["move"] == DEALT
    dealt, drawn = _deals(real, np.flatnonzero(is_deal)), _draws(real, np.flatnonzero(~is_deal))
    none = Lines(real.only(drawn.origin[:0]), drawn.origin[:0], drawn.weight[:0])
    return _values(chances, [dealt, drawn, none], rules, policies, edge)


def _values(
    chances: Columns,
    lines: Sequence[Lines],
    rules: Rules,
    policies: Sequence[PolicyModel],
    edge: float,
) -> list[float]:
    drawing, knocked = look_ahead(policies, *lines)
    is_deal = chances["move"] == DEALT
    hand = np.cumsum(is_deal) - 1
    stakes = _stakes({name: field[is_deal] for name, field in chances.items()}, rules.target, edge)
    by_band = np.add.reduceat(stakes, BAND_STARTS + _MOST, axis=2) / _BAND_SIZES
    odds = result_odds(fitted_model().layers, features(policies, drawing.at))
    odds[:, np.bitwise_count(drawing.at.stock) <= DEAD_STOCK] = _VOID
    playing_on = np.einsum("br,rb->r", odds, by_band[drawing.at.seat, hand[drawing.origin]])
    points = knock_points(knocked.at, rules).clip(-_MOST, _MOST)
    knocking = stakes[knocked.at.seat, hand[knocked.origin], points + _MOST]
    luck = np.bincount(drawing.origin, drawing.weight * playing_on, len(hand))
    luck = luck + np.bincount(knocked.origin, knocked.weight * knocking, len(hand))
    return list(map(float, luck))


def _draws(real: Positions, rows: Masks) -> Lines:
    """Cards of the stock, weighted so that their values sum to the real one's minus the mean.

    Most cards meld in neither hand and are worth much the same. To save time they are dealt into
    groups, and if one of them came, its group stands for them all, which is right on average.
    """
    at = real.only(rows)
    row, card = each_card(at.stock)
    bit, dull_cards = 1 << card, at.stock & ~fitting(at.held) & ~fitting(at.other)
    came, dull = bit == at.card[row], bit & dull_cards[row] != 0
    group = np.bitwise_count(dull_cards[row] & bit - 1) % _GROUPS
    kept = dull & ((group == group[came][row]) | ~dull[came][row])
    stands_for = np.bincount(row, dull) / np.maximum(np.bincount(row, kept), 1)
    weight = came - np.where(dull, kept * stands_for[row], 1) / np.bincount(row)[row]
    used = np.flatnonzero(weight)
    return Lines(at.only(row[used])._replace(card=bit[used]), rows[row[used]], weight[used])


def _deals(real: Positions, rows: Masks) -> Lines:
    """The real deal and others with the same upcard, weighted in the same way.

    The others are drawn by lot, and come again with the hands exchanged, which cancels most of the
    lot's own luck. The real cards seed it, so that a game always gets the same answer.
    """
    lots = [np.random.default_rng(seed).random((_OTHER_DEALS, 52)) for seed in real.stock[rows]]
    upcard_last = np.array(lots) + (real.card[rows, None, None] == _BITS)
    decks = 1 << upcard_last.argsort()
    others = decks[..., :20].reshape(-1, _OTHER_DEALS, 2, 10).sum(axis=3)
    dealt = np.column_stack([real.held[rows], real.other[rows]])
    hands = np.hstack([dealt[:, None], others, others[..., ::-1]])
    origin = rows.repeat(1 + 2 * _OTHER_DEALS)
    at, (held, other) = real.only(origin)._asdict(), hands.reshape(-1, 2).T
    at.update(held=held, other=other, stock=ALL_CARDS ^ held ^ other ^ at["card"])
    weight = np.tile([1] + [-1 / (2 * _OTHER_DEALS)] * (2 * _OTHER_DEALS), len(rows))
    return Lines(Positions.of(at), origin, weight)


def _stakes(at: Columns, target: int, edge: float) -> Floats:
    """Seat 0's chance of winning the game, indexed by a seat, a deal, and that seat's points."""
    model = fitted_model()
    scores = np.array([at["score"], at["other_score"]])
    score, other_score = np.where(at["seat"], scores[::-1], scores)[..., None]
    points = _POINTS * at["multiplier"][:, None]
    after = win_chance(
        target - score - np.maximum(points, 0),
        target - other_score - np.maximum(-points, 0),
        edge / np.sqrt(2 * target + model.slack),
        model,
    )
    after *= np.maximum(score, other_score) < target  # Hollywood plays on after it is decided
    return np.array([after, after[:, ::-1]], np.float32)


def result_odds(layers: Sequence[Floats], inputs: Floats) -> Floats:
    """For each position (a column), the chance of each band of results."""
    for layer in layers[:-1]:
        inputs = layer[:, :-1] @ inputs
        inputs += layer[:, -1:]  # in place, as the arrays are megabytes
        np.maximum(inputs, 0, out=inputs)
    scores = layers[-1][:, :-1] @ inputs + layers[-1][:, -1:]
    odds: Floats = np.exp(scores - scores.max(axis=0))
    odds /= odds.sum(axis=0)
    return odds


def win_chance(
    needed: Masks, other_needs: Masks, drift: Floats | float, model: ValueModel
) -> Floats:
    """Between hands, as in a random walk: a lead counts for more as the end nears, skill less."""
    scale = np.sqrt(np.maximum(needed + other_needs, 0) + model.slack)
    log_odds = model.slope * (other_needs - needed) / scale + drift * scale
    racing = (1 + np.tanh(log_odds / 2)) / 2
    chance: Floats = np.where(needed <= 0, 1, np.where(other_needs <= 0, 0, racing))
    return chance


@cache
def fitted_model() -> ValueModel:
    fitted = json.loads(files("arena.analysis").joinpath("model.json").read_bytes())
    layers = [np.array(layer, dtype=np.float32) for layer in fitted["layers"]]
    return ValueModel(layers, fitted["slope"], fitted["slack"])
