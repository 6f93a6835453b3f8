"""How a bot takes, discards and knocks, learnt from the choices that it has been seen to make.

It is a logit model: an option's log odds are a weighted sum of its traits, such as the value of a
card or the number of unseen cards that would meld it. kernel/c/luck_policy.h lists the traits.
"""

import numpy as np
from numpy.typing import NDArray

from arena.analysis.lookahead import Floats
from arena.analysis.trajectory import STEP, Steps
from arena.kernel.calls import call

TRAITS, STYLES = 64, 6
KNOCK_TRAITS = slice(52, TRAITS)
_STYLE_TRAITS = [0, 1, 2, 3, 37]
_MOST_OPTIONS = 13  # for one step: eleven discards, and whether to knock
_MOST_CHOICES = 4000  # more would teach little
_STEP_SIZES = np.array([0, 0.1, 0.4, 1, 1.6])


class PolicyModel:
    """`numbers` are the traits' weights, and then a summary of the bot's style for the network.

    The summary is the mean of a few traits of the chosen options, and how well they are foreseen.
    """

    def __init__(self, prior: Floats) -> None:
        self.numbers = self._prior = prior
        self._choices = np.empty(0, STEP)
        self._fitted_on = 0

    @property
    def is_learning(self) -> bool:
        return self._fitted_on < _MOST_CHOICES

    def learn(self, steps: Steps, seat: int) -> None:
        """Notes the choices of `seat`, and fits again whenever there are a good many more."""
        if not self.is_learning:
            return
        own = steps[(steps["seat"] == seat) & (steps["move"] >= 0)]
        self._choices = np.concatenate([self._choices, own])
        if len(self._choices) >= min(2 * self._fitted_on, _MOST_CHOICES):
            self._fitted_on = len(self._choices)
            self.fit(self._choices, rounds=2 if self._fitted_on < 100 else 3)
        if not self.is_learning:
            self._choices = np.empty(0, STEP)

    def fit(self, choices: Steps, rounds: int) -> None:
        """Newton's method. The prior's pull fades with the choices, as most bots are exact."""
        table, choice, chosen = options(choices)
        if not len(table):
            return
        starts = np.flatnonzero(np.diff(choice, prepend=-1))
        prior, weights = self._prior[:TRAITS], self.numbers[:TRAITS].astype(float)
        pull = 0.002 + 10 / (len(choices) + 20)

        def chances(weights: NDArray[np.float64]) -> NDArray[np.float64]:
            scores = weights @ table.T
            odds = np.exp(scores - np.maximum.reduceat(scores, starts, axis=-1)[..., choice])
            shares: NDArray[np.float64] = odds / np.add.reduceat(odds, starts, axis=-1)[..., choice]
            return shares

        for _ in range(rounds):
            shares = chances(weights)
            weighted = table * shares[:, None]
            means = np.add.reduceat(weighted, starts)
            curvature = weighted.T @ table - means.T @ means + pull * np.eye(TRAITS)
            slope = (chosen - shares) @ table - pull * (weights - prior)
            step = np.linalg.solve(curvature, slope)
            # Better step sizes get more weight. Picking the best could differ between machines.
            tries = weights + _STEP_SIZES[:, None] * step
            losses = -np.log(chances(tries)[:, chosen] + 1e-300).sum(axis=1)
            losses += pull * ((tries - prior) ** 2).sum(axis=1) / 2
            merits = np.exp(losses.min() - losses)
            weights = merits @ tries / merits.sum()

        seen = np.append(table[chosen][:, _STYLE_TRAITS].sum(axis=0), chances(weights) @ chosen)
        style = (seen + 100 * self._prior[TRAITS:]) / (len(starts) + 100)
        self.numbers = np.concatenate([weights, style], dtype=np.float32)


def options(choices: Steps) -> tuple[NDArray[np.float64], NDArray[np.int64], NDArray[np.bool_]]:
    """A row for each option: its traits, the number of its choice, and whether it was chosen."""
    room = _MOST_OPTIONS * len(choices)
    table = np.zeros((room, TRAITS + STYLES), np.float32)
    choice, chosen = np.empty(room, np.int64), np.empty(room, bool)
    size = call("gin_luck_options", choices, len(choices), table, choice, chosen)
    return table[:size, :TRAITS].astype(float), choice[:size], chosen[:size]
