"""The network that sees both hands, and gives the odds of each way in which the hand may end.

tools/fit_luck fits it. A result is a band of margins for one kind of ending, and not a number
of points, so that one network serves whatever the bonuses are.
"""

from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from arena.analysis.lookahead import GIN, KNOCKED, UNDERCUT, Floats
from referee.gin.rules import Rules

_EDGES = {KNOCKED: (1, 5, 10, 17, 27, 42, 66), GIN: (0, 6, 13, 23, 38, 62), UNDERCUT: (0, 6)}
WINS = [(outcome, *band) for outcome, edges in _EDGES.items() for band in pairwise(edges)]
"""Each is an ending, its least margin, and the next band's."""
RESULTS = 2 * len(WINS) + 1
"""The losses in reverse, a void hand, and the wins. The other seat's are the same backwards."""


def result_odds(layers: list[Floats], inputs: Floats) -> Floats:
    """A row for each result and a column for each row of `inputs`, for the seat that is to draw."""
    levels, bias = layers[0][:, :-1] @ inputs.T, layers[0][:, -1:]
    for layer in layers[1:]:
        # This is max(level + bias, 0) less the bias, which is handed on to save a pass.
        levels = layer[:, :-1] @ np.maximum(levels, -bias, out=levels)
        bias = layer[:, :-1] @ bias + layer[:, -1:]
    levels += bias
    levels -= levels.max(axis=0)
    np.exp(levels, out=levels)
    levels /= levels.sum(axis=0)
    return levels


@cache
def result_points(rules: Rules) -> NDArray[np.int64]:
    """A row for each result: four numbers of points that are spread evenly over it."""
    bonus = {KNOCKED: 0, GIN: rules.gin_bonus, UNDERCUT: rules.undercut_bonus}
    places = np.array([1, 3, 5, 7])
    wins = np.array([bonus[kind] + low + (high - low) * places // 8 for kind, low, high in WINS])
    return np.vstack([-wins[::-1], 0 * places, wins])
