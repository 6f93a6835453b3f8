"""Plays the default "MlpPolicy" of Stable-Baselines3 with numpy alone, from weights.npz.

It knows that network's two hidden layers and their tanh, so change it if you set `policy_kwargs`.
"""

from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arena.training import PolicyBot

LAYERS = "mlp_extractor.policy_net.0", "mlp_extractor.policy_net.2", "action_net"


class Trained(PolicyBot):
    def setup(self) -> None:
        with np.load(Path(__file__).with_name("weights.npz")) as saved:
            self.layers = [(saved[f"{name}.weight"].T, saved[f"{name}.bias"]) for name in LAYERS]

    def choose_batch(
        self, observations: NDArray[np.float32], masks: NDArray[np.bool_]
    ) -> ArrayLike:
        values = observations
        for weights, bias in self.layers[:-1]:
            values = np.tanh(values @ weights + bias)
        weights, bias = self.layers[-1]
        moves: NDArray[np.intp] = np.where(masks, values @ weights + bias, -np.inf).argmax(axis=1)
        return moves
