"""A PolicyBot whose every call has a large fixed cost. It prints the rows of each."""

import os
import time

import numpy as np

from arena.sdk import pacing
from arena.training import PolicyBot

HABIT = ""  # an upload takes no parameters, so tests write its habit in here

pacing.Pacer.tables = property(lambda _: 1024, lambda *_: None)
calls = []


class Batched(PolicyBot):
    habit = HABIT

    def choose_batch(self, observations, masks):
        calls.append(len(masks))
        began = time.perf_counter()
        time.sleep(0.1 * (self.habit == "slow"))
        print("call", len(masks), time.perf_counter() - began, flush=True)
        if self.habit == "crash" and sum(calls) > 120 and len(masks) > 1:
            print("died", flush=True)
            os._exit(3)
        return np.where(masks, np.arange(masks.shape[1]), -1).argmax(axis=1)
