"""Fits the value network, starting from an earlier one."""

import numpy as np

from arena.analysis.lookahead import INPUTS, Floats
from arena.analysis.value_model import RESULTS, result_odds, result_points
from referee.gin.rules import Rules
from tools.soap import Soap, rates

HIDDEN = (128, 48)
BATCH, EPOCHS, RATE = 1024, 3, 0.001

# What each result is worth, at several scores from far behind to far ahead.
_POINTS = result_points(Rules()).mean(axis=1)
STAKES = np.array([np.tanh((_POINTS - middle) / 40) for middle in range(-45, 46, 15)], "f") / 7**0.5
SQUARED_ERROR = 10  # its weight beside the cross-entropy


def fit_values(
    layers: list[Floats], inputs: Floats, targets: Floats, lot: np.random.Generator
) -> list[Floats]:
    """Better layers. Both they and `layers` are for inputs as the kernel gives them."""
    sample = inputs[:: len(inputs) // 50_000 + 1].astype(np.float32)
    centre, spread = sample.mean(axis=0), sample.std(axis=0) + 0.01
    first, *later = widened(layers, lot)
    known = slice(len(layers[0]))  # the new units' weights suit scaled inputs already
    first[known, -1] += first[known, :-1] @ centre
    first[known, :-1] *= spread
    optimisers = [Soap(layer) for layer in (first, *later)]
    layers = [optimiser.weights for optimiser in optimisers]
    for rate in rates(RATE, EPOCHS * len(inputs) // BATCH):
        batch = lot.integers(len(inputs), size=BATCH)
        slopes = gradients(layers, (inputs[batch] - centre) / spread, targets[batch].astype("f"))
        for optimiser, slope in zip(optimisers, slopes, strict=True):
            optimiser.step(slope, rate)
    first = layers[0][:, :-1] / spread
    return [np.column_stack([first, layers[0][:, -1] - first @ centre]), *layers[1:]]


def widened(layers: list[Floats], lot: np.random.Generator) -> list[Floats]:
    """A network with HIDDEN units, which gives the same odds."""
    found = []
    for old, before, after in zip(layers, (INPUTS, *HIDDEN), (*HIDDEN, RESULTS), strict=True):
        new = lot.normal(0, before**-0.5, (after, before + 1)).astype(np.float32)
        new[: len(old)] = np.insert(old, [-1] * (before + 1 - old.shape[1]), 0, axis=1)
        found.append(new)
    return found


def gradients(layers: list[Floats], inputs: Floats, targets: Floats) -> list[Floats]:
    """Of the cross-entropy, plus the squared error in what the result is worth.

    The second is close to the variance that the adjustment leaves.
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
    return slopes[::-1]
