"""Fits the network behind the luck adjustment, and writes arena/analysis/luck_model.npz.

First it plays short matches, mostly between bots whose styles are drawn by lot, and fits a policy
model to each bot. Those models then play millions of hands against each other in the kernel, and
the network learns by temporal differences: its odds before a draw from the stock should be the
mean of its odds before the next one, over several cards that could come.

New weights change every game's luck, so raise MODEL_VERSION in arena/analysis/luck.py with them.
"""

import argparse
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from arena import analysis
from arena.analysis.lookahead import INPUTS, PLAYING, UNDERCUT, VOID, Floats, look_ahead
from arena.analysis.policy_model import KNOCK_TRAITS
from arena.analysis.trajectory import DEALT, DRAWN, STEP
from arena.analysis.value_model import RESULTS, WINS, result_odds, result_points
from referee.gin.cards import ALL_CARDS
from referee.gin.rules import Rules
from tools.luck_population import population
from tools.soap import Soap

HIDDEN = (80, 32)
TABLES = 1024
REMEMBERED, REPLAYS = 100, 2  # steps' examples that are kept, and batches of them in each step
RULES = Rules(gin_bonus=0, undercut_bonus=0)  # so that a hand's points are its margin
RATE = 0.001

# What each result is worth, at several scores from far behind to far ahead.
_POINTS = result_points(Rules()).mean(axis=1)
STAKES = np.array([np.tanh((_POINTS - middle) / 40) for middle in range(-45, 46, 15)], "f") / 7**0.5
SQUARED_ERROR = 10  # its weight beside the cross-entropy


class Tables:
    """Hands in play between policy models. Table n has rows 2n and 2n + 1 of `_seated`."""

    def __init__(self, policies: Floats, lot: np.random.Generator) -> None:
        self._policies, self._lot = policies, lot
        self._seated = np.empty((2 * TABLES, policies.shape[1]), np.float32)
        self._steps = np.zeros(TABLES, STEP)
        self._inputs = np.zeros((TABLES, INPUTS), np.float32)
        self.hands = 0
        self.results = np.zeros(0, np.intp)
        """Those of the hands that have just ended."""
        self._deal(np.arange(TABLES))

    def advance(self, layers: list[Floats]) -> tuple[Floats, Floats]:
        """Plays on to each table's next draw. Gives the last draw's inputs, and their targets."""
        steps, lot = self._steps, self._lot
        drawing = steps["move"] == DRAWN
        some = steps["stock"] & np.bitwise_and.reduce(lot.integers(ALL_CARDS + 1, size=(2, TABLES)))
        steps["card"] = np.where(drawing, np.where(some, some, steps["stock"]), steps["card"])
        ends, inputs = look_ahead(RULES, steps, self._seated)
        origin, playing = ends["origin"], ends["outcome"] == PLAYING

        odds = np.empty((len(ends), RESULTS), np.float32)
        odds[playing] = result_odds(layers, inputs).T
        odds[~playing] = np.eye(RESULTS, dtype=np.float32)[result_of(ends[~playing])]
        turned = ends["seat"] != steps["seat"][origin]
        odds = np.where(turned[:, None], odds[:, ::-1], odds) * ends["weight"].astype("f")[:, None]
        targets = np.add.reduceat(odds, np.searchsorted(origin, np.arange(TABLES)))
        examples = self._inputs[drawing], targets[drawing]

        # Each table's weights add up to 1, so this picks one of its lines.
        marks = np.arange(TABLES) + lot.uniform(0.001, 0.999, TABLES)
        chosen = np.searchsorted(ends["weight"].cumsum(), marks)
        self._inputs = inputs[playing.cumsum()[chosen] - 1]
        turned = turned[chosen]
        needs = np.array([steps["needed"], steps["other_needs"]])
        steps["needed"], steps["other_needs"] = np.where(turned, needs[::-1], needs)
        for name in ("seat", "held", "other", "stock", "shown"):
            steps[name] = ends[name][chosen]
        steps["move"] = DRAWN
        over = np.flatnonzero(~playing[chosen])
        self.results = result_of(ends[chosen[over]])
        self._deal(over)
        return examples

    def _deal(self, tables: NDArray[np.intp]) -> None:
        lot, size = self._lot, len(tables)
        self.hands += size
        cards = 1 << lot.random((size, 52)).argsort()
        dealt = np.zeros(size, STEP)
        dealt["move"], dealt["seat"], dealt["card"] = DEALT, 2 * tables, cards[:, 20]
        for name, part in (("held", cards[:, :10]), ("other", cards[:, 10:20])):
            dealt[name] = part.sum(axis=1)
        dealt["stock"] = cards[:, 21:].sum(axis=1)
        dealt["knock_limit"] = np.where(lot.random(size) < 0.1, lot.integers(10, size=size), 10)
        dealt["needed"], dealt["other_needs"] = lot.integers(1, 120, (2, size))
        self._steps[tables] = dealt
        # Half of the players knock as some other bot does, which makes many more styles.
        own, others = self._policies[lot.integers(len(self._policies), size=(2, 2 * size))]
        own[:size:2, KNOCK_TRAITS], own[size::2, KNOCK_TRAITS] = (
            others[:size:2, KNOCK_TRAITS],
            others[size::2, KNOCK_TRAITS],
        )
        self._seated[np.concatenate([2 * tables, 2 * tables + 1])] = own


def result_of(ends: NDArray[np.void]) -> NDArray[np.intp]:
    """The result of each line that has ended, for the seat that ended it."""
    starts = [1000 * outcome + low for outcome, low, _ in WINS]
    band = np.searchsorted(starts, 1000 * ends["outcome"] + abs(ends["points"]), side="right")
    sign = np.select([ends["outcome"] == VOID, ends["outcome"] == UNDERCUT], [0, -1], 1)
    found: NDArray[np.intp] = len(WINS) + sign * band
    return found


def gradients(layers: list[Floats], inputs: Floats, targets: Floats) -> tuple[list[Floats], float]:
    """Of the cross-entropy, plus the squared error in what the result is worth.

    The second is close to the variance that the adjustment leaves. Its mean is returned too.
    """
    seen = [inputs.T]
    for layer in layers[:-1]:
        seen.append(np.maximum(layer[:, :-1] @ seen[-1] + layer[:, -1:], 0))
    odds = result_odds(layers[-1:], seen[-1].T)
    misses = STAKES @ (odds - targets.T)
    pulls = STAKES.T @ misses
    error = odds - targets.T + SQUARED_ERROR * odds * (pulls - (odds * pulls).sum(axis=0))
    slopes = []
    for layer, below in zip(layers[::-1], seen[::-1], strict=True):
        slopes.append(np.hstack([error @ below.T, error.sum(axis=1, keepdims=True)]))
        if below is not seen[0]:
            error = layer[:, :-1].T @ error * (below > 0)
    return slopes[::-1], float((misses**2).sum(axis=0).mean())


class Training:
    def __init__(self, policies: Floats) -> None:
        self._lot = lot = np.random.default_rng(0)
        self._memory, self._seen = np.empty((REMEMBERED * TABLES, INPUTS + RESULTS), np.float32), 0
        self.tables = Tables(policies, lot)
        self.layers = [
            lot.normal(0, before**-0.5, (after, before + 1)).astype(np.float32)
            for before, after in pairwise((INPUTS, *HIDDEN, RESULTS))
        ]
        self.layers[-1] *= 0.1
        self._optimisers = [Soap(layer) for layer in self.layers]
        self.layers = [optimiser.weights for optimiser in self._optimisers]
        sample = np.concatenate([self.tables.advance(self.layers)[0] for _ in range(40)])
        self._centre, self._spread = sample.mean(axis=0), sample.std(axis=0) + 0.01

    def fitted(self) -> list[Floats]:
        """The layers for inputs as the kernel gives them. Those in training have them scaled."""
        first = self.layers[0][:, :-1] / self._spread
        return [
            np.column_stack([first, self.layers[0][:, -1] - first @ self._centre]),
            *self.layers[1:],
        ]

    def step(self, rate: float) -> float:
        """Learns from each table's next draw, and again from earlier ones, which costs far less."""
        inputs, targets = self.tables.advance(self.fitted())
        fresh = np.hstack([(inputs - self._centre) / self._spread, targets])
        self._memory[np.arange(self._seen, self._seen + len(fresh)) % len(self._memory)] = fresh
        self._seen += len(fresh)
        earlier = self._lot.integers(min(self._seen, len(self._memory)), size=(REPLAYS, TABLES))
        errors = []
        for batch in (fresh, *self._memory[earlier]):
            slopes, error = gradients(self.layers, batch[:, :INPUTS], batch[:, INPUTS:])
            errors.append(error)
            for optimiser, slope in zip(self._optimisers, slopes, strict=True):
                optimiser.step(slope, rate)
        return errors[0]

    def save(self, usual_policy: Floats, out: Path) -> None:
        layers, counts = self.fitted(), np.zeros(RESULTS, np.float32)
        for _ in range(100):
            self.tables.advance(layers)
            counts += np.bincount(self.tables.results, minlength=RESULTS)
        arrays = {f"layer_{number}": layer for number, layer in enumerate(layers)}
        arrays["usual_results"] = (counts + counts[::-1]) / (2 * counts.sum())
        np.savez(out, usual_policy=usual_policy, allow_pickle=False, **arrays)


def rate_at(step: int, steps: int) -> float:
    return RATE * min((step + 1) / 50, 1, (1 - step / steps) / 0.1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=160)
    parser.add_argument("--steps", type=int, default=30_000)
    out = Path(analysis.__file__).with_name("luck_model.npz")
    parser.add_argument("--out", type=Path, default=out)
    settings = parser.parse_args()
    usual_policy, policies = population(settings.matches)
    training = Training(policies)
    for part in np.array_split(range(settings.steps), min(settings.steps, 20)):
        errors = [training.step(rate_at(step, settings.steps)) for step in part.tolist()]
        print(f"{training.tables.hands} hands: squared error {np.mean(errors):.5f}", flush=True)
    training.save(usual_policy, settings.out)


if __name__ == "__main__":
    main()
