"""How a bot takes, discards and knocks, learnt from the choices that it has been seen to make.

It is a logit model: an option's log odds are a weighted sum of its traits, such as the value of a
card or the number of unseen cards that would meld it. kernel/c/luck_policy.h lists the traits.

Such plain traits foretell the discards of a bot that follows rules of thumb, but only two in three
of a strong bot's. So a second, subtle model of discards and knocks also has the opinions of a
network, the critic. That takes time, so it is used only as far as it has foretold this bot better.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena.analysis.lookahead import Floats
from arena.analysis.trajectory import STEP, Steps
from arena.kernel.calls import call

TRAITS, STYLES = 64, 6
KNOCK_TRAITS = slice(52, TRAITS)
PLAIN, STYLE = slice(TRAITS), slice(TRAITS, TRAITS + STYLES)
SUBTLE, SUBTLETY = slice(STYLE.stop, STYLE.stop + TRAITS), STYLE.stop + TRAITS
FACTS = 144  # the critic's inputs
_STYLE_TRAITS = [0, 1, 2, 3, 37]
_MOST_CHOICES = 4000  # more would teach little
_STEP_SIZES = np.array([0, 0.1, 0.4, 1, 1.6])
# Subtlety goes from 0 to 1 between these gains in the share of discards that are foretold.
_GAINS = (0.02, 0.05)
_IMAGINED_DISCARDS = 10
_SUBTLE_PULL = 2.0  # towards its prior, which does not fade, as no strong bot is exact in it

Doubles: TypeAlias = NDArray[np.float64]


class Options(NamedTuple):
    """A row for each option of some choices."""

    traits: Doubles
    key: NDArray[np.int64]
    """Twice the number of its step, plus 1 if the choice is between yes and no."""
    chosen: NDArray[np.bool_]

    def chances(self, weights: Doubles) -> Doubles:
        """`weights` may have several rows."""
        starts, choice = self._choices()
        scores = weights @ self.traits.T
        odds = np.exp(scores - np.maximum.reduceat(scores, starts, axis=-1)[..., choice])
        shares: Doubles = odds / np.add.reduceat(odds, starts, axis=-1)[..., choice]
        return shares

    def fitted(self, weights: Doubles, prior: Floats, pull: float, rounds: int) -> Doubles:
        """Newton's method, from `weights`."""
        traits, chosen, (starts, _) = self.traits, self.chosen, self._choices()
        for _ in range(rounds):
            shares = self.chances(weights)
            weighted = traits * shares[:, None]
            means = np.add.reduceat(weighted, starts)
            curvature = weighted.T @ traits - means.T @ means + pull * np.eye(TRAITS)
            slope = (chosen - shares) @ traits - pull * (weights - prior)
            step = np.linalg.solve(curvature, slope)
            # Better step sizes get more weight. Picking the best could differ between machines.
            tries = weights + _STEP_SIZES[:, None] * step
            losses = -np.log(self.chances(tries)[:, chosen] + 1e-300).sum(axis=1)
            losses += pull * ((tries - prior) ** 2).sum(axis=1) / 2
            merits = np.exp(losses.min() - losses)
            weights = merits @ tries / merits.sum()
        return weights

    def foresight(self, weights: Doubles, steps: int) -> Doubles:
        """For each step with a discard among these options, the chance that its move was given."""
        key, chances = self.key[self.chosen], np.tile([0.0, 1.0], steps)
        chances[key] = self.chances(weights)[self.chosen]
        both: Doubles = chances[::2] * chances[1::2]
        return both

    def _choices(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        is_first = self.key != np.append(-1, self.key[:-1])
        return np.flatnonzero(is_first), is_first.cumsum() - 1


class PolicyModel:
    """`numbers` has the parts PLAIN, STYLE, SUBTLE and SUBTLETY. A `prior` may end after STYLE.

    The style is a summary for the value network. It has the mean of a few traits of the chosen
    options, and how well the plain model foresees them.
    """

    def __init__(self, prior: Floats) -> None:
        self.numbers = self._prior = np.pad(prior, (0, SUBTLETY + 1 - len(prior)))
        self._choices = np.empty(0, STEP)
        self._fitted_on = 0
        self._tested, self._gained = _IMAGINED_DISCARDS, _IMAGINED_DISCARDS * _GAINS[1]

    @property
    def is_learning(self) -> bool:
        return self._fitted_on < _MOST_CHOICES

    def learn(self, steps: Steps, seat: int, critic: Floats | None) -> None:
        """Notes the choices of `seat`, and fits again whenever there are a good many more."""
        if not self.is_learning:
            return
        own = steps[(steps["seat"] == seat) & (steps["move"] >= 0)]
        self._choices = np.concatenate([self._choices, own])
        if len(self._choices) >= min(2 * self._fitted_on, _MOST_CHOICES):
            self.fit(self._choices, critic, rounds=2 if len(self._choices) < 100 else 3)
            self._fitted_on = len(self._choices)
        if not self.is_learning:
            self._choices = np.empty(0, STEP)

    def fit(self, choices: Steps, critic: Floats | None, rounds: int) -> None:
        """The prior's pull fades with the choices, as most bots are exact."""
        plain = plain_options(choices)
        if not len(plain.key):
            return
        prior, before, numbers = self._prior, self.numbers.astype(float), self.numbers.copy()
        pull = 0.002 + 10 / (len(choices) + 20)
        numbers[PLAIN] = weights = plain.fitted(before[PLAIN], prior[PLAIN], pull, rounds)
        seen = plain.traits[plain.chosen][:, _STYLE_TRAITS].sum(axis=0)
        seen = np.append(seen, plain.chances(weights) @ plain.chosen)
        numbers[STYLE] = (seen + 100 * prior[STYLE]) / (plain.chosen.sum() + 100)

        if critic is not None and len((subtle := subtle_options(choices, critic)).key):
            # The two models are compared on discards that neither has been fitted to.
            tests = subtle.key[subtle.chosen] // 2
            tests = tests[tests >= self._fitted_on]
            gains = subtle.foresight(before[SUBTLE], len(choices))
            gains -= plain.foresight(before[PLAIN], len(choices))
            self._tested += len(tests)
            self._gained += gains[tests].sum()
            numbers[SUBTLETY] = np.interp(self._gained / self._tested, _GAINS, (0, 1))
            numbers[SUBTLE] = subtle.fitted(before[SUBTLE], prior[SUBTLE], _SUBTLE_PULL, rounds)
        self.numbers = numbers


def plain_options(choices: Steps) -> Options:
    room = 13 * len(choices)  # eleven discards, and whether to knock
    table = np.zeros((room, TRAITS + STYLES), np.float32)
    key, chosen = np.empty(room, np.int64), np.empty(room, bool)
    size = call("gin_plain_options", choices, len(choices), table, key, chosen)
    return Options(table[:size, :TRAITS].astype(float), key[:size], chosen[:size])


def subtle_options(choices: Steps, critic: Floats, facts: Floats | None = None) -> Options:
    """Each discard, with and without a knock. `facts` must have 22 rows for each step."""
    room = 22 * len(choices)
    table = np.empty((room, TRAITS), np.float32)
    key, chosen = np.empty(room, np.int64), np.empty(room, bool)
    size = call("gin_subtle_options", choices, len(choices), table, key, chosen, critic, facts)
    return Options(table[:size].astype(float), key[:size], chosen[:size])
