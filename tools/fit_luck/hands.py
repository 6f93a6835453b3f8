"""Hands between policy models, as examples for the value network."""

import numpy as np
from numpy.typing import NDArray

from arena.analysis.lookahead import PLAYING, UNDERCUT, VOID, Floats, Lines, look_ahead
from arena.analysis.models import Model
from arena.analysis.policy_model import KNOCK_TRAITS, SUBTLETY
from arena.analysis.trajectory import DEALT, DRAWN, HABITS, SIGNS, Steps
from arena.analysis.value_model import RESULTS, WINS, result_odds
from arena.champion.cards import flags
from referee.gin.rules import Rules

RULES = Rules(gin_bonus=0, undercut_bonus=0)  # so that a hand's points are its margin
TABLES = 128
TRACE = 0.85  # how much of the next draw's error is handed back: the lambda of TD(lambda)


def examples(
    model: Model, policies: Floats, deals: Steps, lot: np.random.Generator
) -> tuple[Floats, Floats]:
    """The inputs before each draw of some hands, and better odds than the model gives for them.

    Those are the mean of its odds before the next draw, over every card that could come, and a
    share of its errors at the draws that did follow. So they owe little to luck. The hands have
    the scores of some `deals`.
    """
    seated, steps = _seat(policies, lot), _deal(deals, lot)
    lines = look_ahead(RULES, steps, seated, model.critic)
    odds, tables, draws = _odds(model, lines), np.arange(TABLES), []
    while True:
        # Each step's weights add up to 1, so this picks one of its lines.
        marks = np.arange(len(steps)) + lot.uniform(0.001, 0.999, len(steps))
        picked = np.searchsorted(lines.ends["weight"].cumsum(), marks)
        playing = lines.ends["outcome"] == PLAYING
        picked, steps, tables = (each[playing[picked]] for each in (picked, steps, tables))
        if not len(steps):
            break
        inputs, before = lines.inputs[playing.cumsum()[picked] - 1], odds[picked]
        _draw(steps, lines.ends[picked], lot)
        lucks = look_ahead(RULES, steps, seated, model.critic, luck=True)
        lines = look_ahead(RULES, steps, seated, model.critic)
        odds = _odds(model, lines)
        after = _sums(lines, odds) - _sums(lucks, _odds(model, lucks))
        draws.append((tables, steps["seat"] % 2 == 1, inputs, before, after))

    errors, targets = np.zeros((TABLES, RESULTS), np.float32), []
    for tables, is_second, _, before, after in draws[::-1]:
        errors[tables] = after - before + TRACE * errors[tables]
        targets.append(_turned(before + errors[tables], is_second))
    return np.concatenate([draw[2] for draw in draws]), np.concatenate(targets[::-1])


def _seat(policies: Floats, lot: np.random.Generator) -> Floats:
    """Table n has rows 2n and 2n + 1."""
    own, others = policies[lot.integers(len(policies), size=(2, 2 * TABLES))]
    # Half of the plain players knock as some other bot does, which makes many more styles.
    mixed = (own[:, SUBTLETY] == 0) & (lot.random(len(own)) < 0.5)
    own[mixed, KNOCK_TRAITS] = others[mixed, KNOCK_TRAITS]
    seated: Floats = own
    return seated


def _deal(deals: Steps, lot: np.random.Generator) -> Steps:
    steps, cards = lot.choice(deals, TABLES), 1 << lot.random((TABLES, 52)).argsort()
    steps["move"], steps["seat"], steps["card"] = DEALT, 2 * np.arange(TABLES), cards[:, 20]
    for name, part in ("held", cards[:, :10]), ("other", cards[:, 10:20]), ("stock", cards[:, 21:]):
        steps[name] = part.sum(axis=1)
    return steps


def _draw(steps: Steps, ends: NDArray[np.void], lot: np.random.Generator) -> None:
    """Moves the steps on to where these lines end, and draws a card for each."""
    turned = ends["seat"] != steps["seat"]
    for own, other in ("needed", "other_needs"), *zip(HABITS[:4], HABITS[4:], strict=True):
        both = np.array([steps[own], steps[other]])
        steps[own], steps[other] = np.where(turned, both[::-1], both)
    for name in ("seat", "held", "other", "stock", "shown", *SIGNS):
        steps[name] = ends[name]
    in_stock = flags(steps["stock"].astype(np.uint64))
    steps["move"], steps["card"] = DRAWN, 1 << (in_stock * lot.random(in_stock.shape)).argmax(1)


def _odds(model: Model, lines: Lines) -> Floats:
    """A row for each line, with the odds of the results for the first seat at its table."""
    ends, playing = lines.ends, lines.ends["outcome"] == PLAYING
    odds = np.empty((len(ends), RESULTS), np.float32)
    odds[playing] = result_odds(model.layers, lines.inputs).T
    odds[~playing] = np.eye(RESULTS, dtype=np.float32)[_result_of(ends[~playing])]
    return _turned(odds, ends["seat"] % 2 == 1)


def _turned(odds: Floats, which: NDArray[np.bool_]) -> Floats:
    return np.where(which[:, None], odds[:, ::-1], odds)


def _sums(lines: Lines, odds: Floats) -> Floats:
    starts = np.flatnonzero(np.diff(lines.ends["origin"], prepend=-1))
    return np.add.reduceat(odds * lines.ends["weight"].astype(np.float32)[:, None], starts)


def _result_of(ends: NDArray[np.void]) -> NDArray[np.intp]:
    """The result of each line that has ended, for the seat that ended it."""
    starts = [1000 * outcome + low for outcome, low, _ in WINS]
    band = np.searchsorted(starts, 1000 * ends["outcome"] + abs(ends["points"]), side="right")
    sign = np.select([ends["outcome"] == VOID, ends["outcome"] == UNDERCUT], [0, -1], 1)
    found: NDArray[np.intp] = len(WINS) + sign * band
    return found
