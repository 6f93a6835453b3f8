"""A bot as format 2 knew them, which answers all its games in one call."""

import numpy as np

from arena.kernel import least_deadwood
from arena.sdk.engine import KNOCK, PASS, TAKE
from arena.training import PLANES, PolicyBot

BITS = np.uint64(1) << np.arange(52, dtype=np.uint64)


class Batched(PolicyBot):
    knock_bonus = 100

    def choose_batch(self, observations, masks):
        held = observations[:, 52 * PLANES.index("hand") :][:, :52] > 0
        left = least_deadwood((held * BITS).sum(axis=1)[:, None] & ~BITS)
        scores = np.zeros(masks.shape)
        scores[:, :KNOCK], scores[:, KNOCK:PASS] = -left, self.knock_bonus - left
        scores[:, TAKE] = -1
        return np.where(masks, scores, -np.inf).argmax(axis=1)
