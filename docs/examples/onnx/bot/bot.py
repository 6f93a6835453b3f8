"""Plays the legal move that the network in policy.onnx scores highest."""

from pathlib import Path

import numpy as np
import onnxruntime

from arena.training import PolicyBot


class Network(PolicyBot):
    def setup(self):
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the sandbox has one core, whatever the host has
        self.session = onnxruntime.InferenceSession(
            Path(__file__).with_name("policy.onnx"), options
        )

    def choose_batch(self, observations, masks):
        [scores] = self.session.run(None, {"observations": observations})
        return np.where(masks, scores, -np.inf).argmax(axis=1)
