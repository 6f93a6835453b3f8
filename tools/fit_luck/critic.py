"""Fits the critic to strong bots' discards and knocks, with a subtle policy model for each bot."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.analysis.lookahead import Floats
from arena.analysis.policy_model import FACTS, KNOCK_TRAITS, TRAITS, subtle_options
from arena.analysis.trajectory import Steps
from tools.soap import Soap, rates

# These repeat kernel/c/luck_critic.h and the Subtleties of luck_policy.h.
SIZES = FACTS, 64, 32, 16
DISCARD_FACTS, OPINIONS, OF_KNOCKING = slice(34, 70), slice(36, 52), slice(8, None)

BATCH, EPOCHS, RATE = 512, 10, 0.006
CAUTION = 0.7  # the weights for an unknown bot are this share of the known bots' mean


class Choices(NamedTuple):
    rows: Floats
    """For each option, the critic's facts and then the traits of its knock, the first being 1."""
    chosen: NDArray[np.bool_]
    sizes: NDArray[np.intp]
    """For each choice, the number of its options."""
    bots: NDArray[np.intp]


def fit_critic(bots: Sequence[Steps], lot: np.random.Generator) -> tuple[Floats, Floats]:
    """The critic's weights, and the subtle model for an unknown bot. `bots` are their choices."""
    rows, chosen, sizes, owners = choices_of(bots)
    sample = rows[:: len(rows) // 50_000 + 1].astype(np.float32)
    centre, spread = sample.mean(axis=0), sample.std(axis=0) + 0.05
    centre[FACTS:], spread[FACTS:] = 0, 1
    models = np.zeros((len(bots), TRAITS))
    models[:, OPINIONS] = lot.normal(0.5, 0.3, (len(bots), SIZES[-1]))
    layers = [lot.normal(0, before**-0.5, (before + 1, after)) for before, after in pairwise(SIZES)]
    optimisers = [Soap(each) for each in (*layers, models)]
    weights, ends = [optimiser.weights for optimiser in optimisers], sizes.cumsum()
    for rate in rates(RATE, EPOCHS * len(sizes) // BATCH):
        some = lot.integers(len(sizes), size=BATCH)
        at = np.repeat(ends[some] - sizes[some].cumsum(), sizes[some])
        at += np.arange(len(at))
        batch = Choices((rows[at] - centre) / spread, chosen[at], sizes[some], owners[some])
        for optimiser, slope in zip(optimisers, gradients(weights, batch), strict=True):
            optimiser.step(slope, rate)

    first = weights[0][:-1] / spread[:FACTS, None]
    parts = first, weights[0][-1] - centre[:FACTS] @ first, *weights[1:-1]
    usual = CAUTION * weights[-1].mean(axis=0)
    usual[: OPINIONS.start] /= spread[DISCARD_FACTS]
    return np.concatenate(parts, axis=None), usual


def choices_of(bots: Sequence[Steps]) -> Choices:
    blank = np.zeros(sum((before + 1) * after for before, after in pairwise(SIZES)), np.float32)
    parts = []
    for bot, steps in enumerate(bots):
        for part in np.array_split(steps, len(steps) // 2000 + 1):
            facts = np.empty((22 * len(part), FACTS), np.float32)
            traits, key, chosen = subtle_options(part, blank, facts)
            rows = np.hstack([facts[: len(key)], traits[:, KNOCK_TRAITS]], dtype=np.float16)
            sizes = np.unique(key, return_counts=True)[1]
            parts.append((rows, chosen, sizes, np.full(len(sizes), bot)))
    return Choices(*map(np.concatenate, zip(*parts, strict=True)))


def gradients(weights: Sequence[Floats], batch: Choices) -> list[Floats]:
    """Of the mean cross-entropy. `weights` are the critic's layers, and a row for each bot."""
    (*layers, models), (rows, chosen, sizes, bots) = weights, batch
    seen, knocks = [rows[:, :FACTS]], rows[:, FACTS, None]
    for layer in layers[:-1]:
        seen.append(np.maximum(seen[-1] @ layer[:-1] + layer[-1], 0))
    opinions = seen[-1] @ layers[-1][:-1] + layers[-1][-1]
    opinions[:, OF_KNOCKING] *= knocks
    traits, bot = np.hstack([rows[:, DISCARD_FACTS], opinions, rows[:, FACTS:]]), bots.repeat(sizes)
    scores, starts = np.einsum("ot,ot->o", traits, models[bot]), sizes.cumsum() - sizes
    odds = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(sizes))
    error = (odds / np.add.reduceat(odds, starts).repeat(sizes) - chosen)[:, None] / len(sizes)

    slopes = [np.eye(len(models), dtype=rows.dtype)[bot].T @ (error * traits)]
    error = error * models[bot, OPINIONS]
    error[:, OF_KNOCKING] *= knocks
    for layer, below in zip(layers[::-1], seen[::-1], strict=True):
        slopes.append(np.vstack([below.T @ error, error.sum(axis=0)]))
        if below is not seen[0]:
            error = error @ layer[:-1].T * (below > 0)
    return slopes[::-1]
