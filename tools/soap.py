"""SOAP (Vyas and others, 2024): Adam along the principal axes of a layer's gradients."""

import numpy as np

from arena.analysis.lookahead import Floats

_NEW_AXES = 60  # steps
_DECAY = 0.01


class Soap:
    """Changes one layer in place. Adam needs several times the steps when inputs are so alike."""

    def __init__(self, layer: Floats) -> None:
        self._layer, self._steps = layer, 0
        self._mean, self._square = np.zeros_like(layer), np.zeros_like(layer)
        self._moments = [np.zeros((size, size), np.float32) for size in layer.shape]
        self._axes: list[Floats] = []

    def step(self, slope: Floats, rate: float) -> None:
        for moment, side in zip(self._moments, (slope, slope.T), strict=True):
            moment += 0.01 * (side @ side.T - moment)
        if self._steps % _NEW_AXES == 0:
            self._axes = [np.linalg.eigh(moment)[1] for moment in self._moments]
        self._steps += 1
        left, right = self._axes
        self._mean += 0.05 * (slope - self._mean)
        self._square += max(0.02, 1 / self._steps) * ((left.T @ slope @ right) ** 2 - self._square)
        scaled = left.T @ self._mean @ right / (np.sqrt(self._square) + 1e-3)
        self._layer -= rate * (left @ scaled @ right.T + _DECAY * self._layer)
