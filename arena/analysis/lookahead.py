"""What the bots are likely to do between one card from the stock and the next.

The work is done by arena/kernel/c/luck.c.

Play-outs would cost more than the network does, and it would take dozens to be as precise. An
unlikely choice is faded out and not cut off, because anyone must be able to check a stored
adjustment, and the last digits of numpy's results depend on the machine.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena.analysis.trajectory import SIGNS, Steps
from arena.kernel.calls import call
from arena.kernel.layout import pack_rules
from referee.gin.rules import Rules

Floats: TypeAlias = NDArray[np.float32]

INPUTS = 176
PLAYING, KNOCKED, GIN, UNDERCUT, VOID = range(5)

_LINE = np.dtype(
    [
        *((name, np.int64) for name in ("held", "other", "stock", "shown")),
        *((name, np.int32) for name in ("origin", "seat", "outcome", "points")),
        ("weight", np.float64),
        *((name, np.int64) for name in SIGNS),
    ]
)


class Lines(NamedTuple):
    """Lines of play, in the order of the steps that they begin at, which are their `origin`.

    In a line whose `outcome` is PLAYING, `seat` is about to draw from the stock, and `inputs` has
    a row for the network. In the others `seat` has ended the hand, and has won or lost `points`.
    """

    ends: NDArray[np.void]
    inputs: Floats


def look_ahead(
    rules: Rules, steps: Steps, policies: Floats, critic: Floats | None, luck: bool = False
) -> Lines:
    """Each step's lines, weighted by their chances. `policies` has a row for each seat.

    The `critic` is needed unless their subtlety is 0.

    If a step that has just drawn has several cards as its `card`, each is as likely as the others.
    With `luck`, the steps must be deals and draws. The lines of all that could have come instead
    are added with negative weights, so that a weighted sum of the lines' values is the step's luck.
    """
    room = len(steps) * (100 if luck else 20)
    while True:
        ends, inputs = np.empty(room, _LINE), np.empty((room, INPUTS), np.float32)
        given = pack_rules(rules), critic, steps, len(steps), policies, luck
        size = call("gin_look_ahead", *given, ends, inputs, room)
        if size <= room:
            return Lines(ends[:size], inputs[: np.count_nonzero(ends["outcome"][:size] == PLAYING)])
        room = size
