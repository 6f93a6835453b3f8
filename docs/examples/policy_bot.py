"""Plays the linear policy that train_policy.py saves beside this file."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from arena.training import PolicyBot


class Linear(PolicyBot):
    def setup(self) -> None:
        self.weights = np.load(Path(__file__).with_name("weights.npy"))

    def choose(self, observation: NDArray[np.float32], mask: NDArray[np.bool_]) -> np.intp:
        return np.where(mask, observation @ self.weights, -np.inf).argmax()
