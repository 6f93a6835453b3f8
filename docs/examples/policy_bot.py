"""Plays the linear policy that train_policy.py saves beside this file."""

from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arena.training import PolicyBot


class Linear(PolicyBot):
    def setup(self) -> None:
        self.weights = np.load(Path(__file__).with_name("weights.npy"))

    def choose_batch(
        self, observations: NDArray[np.float32], masks: NDArray[np.bool_]
    ) -> ArrayLike:
        """There is one row for each game that is waiting for a move."""
        return np.where(masks, observations @ self.weights, -np.inf).argmax(axis=1)
