"""A small network that is asked for one move at a time. The batching benchmark also batches it.

Its weights are random and barely count. A layer set by hand makes it play games of a usual length.
"""

import numpy as np
from numpy.typing import NDArray

from arena.sdk import DECK
from arena.sdk.engine import KNOCK, TAKE
from arena.training import MOVE_COUNT, NUMBERS, OBSERVATION_SIZE, PLANES, PolicyBot

WIDTH = 512


class Network(PolicyBot):
    def setup(self) -> None:
        random = np.random.default_rng(0)
        shapes = (OBSERVATION_SIZE, WIDTH), (WIDTH, WIDTH), (WIDTH, WIDTH), (WIDTH, MOVE_COUNT)
        self.layers = [random.standard_normal(shape, np.float32) / 100 for shape in shapes]
        self.by_hand = np.zeros((OBSERVATION_SIZE, MOVE_COUNT), np.float32)
        for card in DECK:
            moves = [card.id, KNOCK + card.id]
            self.by_hand[52 * PLANES.index("hand") + card.id, moves] = card.value, card.value + 100
            self.by_hand[52 * PLANES.index("meldable") + card.id, moves] = -20
        self.by_hand[52 * PLANES.index("upcard") : 52 * PLANES.index("drawn"), TAKE] = -1
        self.by_hand[52 * len(PLANES) + NUMBERS.index("upcard_melds"), TAKE] = 2

    def best(self, observations: NDArray[np.float32], masks: NDArray[np.bool_]) -> NDArray[np.intp]:
        values = observations
        for layer in self.layers:
            values = np.maximum(values @ layer, 0)
        scores = np.where(masks, observations @ self.by_hand + values, -np.inf)
        return np.asarray(scores.argmax(axis=-1))

    choose = best  # type: ignore[assignment]
