"""SOAP (Vyas and others, 2024): Adam, in the axes along which a matrix's gradients vary apart.

The networks' inputs are strongly correlated, and it is their small differences that tell two
discards apart. Plain Adam learns those slowly.
"""

import numpy as np

from arena.champion.cards import Array

_MOMENTUM, _MEMORY = 0.9, 0.99
_STEPS_BETWEEN_AXES = 40


class Soap:
    """A matrix of weights, with a running average of it that is steadier than the matrix."""

    def __init__(self, weights: Array) -> None:
        self.weights = weights.astype(np.float32)
        self.average = self.weights.copy()
        self._steps = 0
        self._mean, self._square = np.zeros_like(self.weights), np.zeros_like(self.weights)
        self._left, self._right = (np.eye(size, dtype=np.float32) for size in weights.shape)
        self._left_spread, self._right_spread = self._left * 0, self._right * 0

    def step(self, gradient: Array, rate: float) -> None:
        if self._steps % 4 == 0:
            self._left_spread += 0.02 * (gradient @ gradient.T - self._left_spread)
            self._right_spread += 0.02 * (gradient.T @ gradient - self._right_spread)
        if self._steps % _STEPS_BETWEEN_AXES == 0:
            self._left, self._right = _axes(self._left_spread), _axes(self._right_spread)
        self._steps += 1
        self._mean += (1 - _MOMENTUM) * (gradient - self._mean)
        turned, mean = (self._left.T @ each @ self._right for each in (gradient, self._mean))
        self._square += max(1 - _MEMORY, 1 / self._steps) * (turned * turned - self._square)
        change = (mean / (np.sqrt(self._square) + 1e-8)).clip(-1, 1)
        self.weights -= rate * (self._left @ change @ self._right.T + 0.01 * self.weights)

    def update_average(self, share: float) -> None:
        """Call it after a step."""
        self.average += max(share, 10 / (self._steps + 9)) * (self.weights - self.average)


def rates(highest: float, steps: int) -> list[float]:
    """The rate for each step: it rises quickly, stays a while, and then falls to nothing."""
    return [highest * min((step + 1) / 50, 1, (1 - step / steps) / 0.7) for step in range(steps)]


def _axes(spread: Array) -> Array:
    return np.linalg.eigh(spread.astype(np.float64))[1].astype(np.float32)
