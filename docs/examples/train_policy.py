"""Teach a linear policy to copy the built-in player `simple`, and enter it against `random`."""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

# With batches this small, numpy's threads only wait for each other, the more so on a busy machine.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
from numpy.typing import NDArray

from arena.training import MOVE_COUNT, OBSERVATION_SIZE, Batch

GAMES = 64
STEPS = 3000
LEARNING_RATE = 1.0


def train() -> NDArray[np.float32]:
    """Softmax regression: make the teacher's move the likeliest of the legal ones."""
    batch = Batch(GAMES, seed=0)
    weights = np.zeros((OBSERVATION_SIZE, MOVE_COUNT), np.float32)
    for _ in range(STEPS):
        observations, masks = batch.observe()
        moves = batch.policy_moves("simple")
        logits = np.where(masks, observations @ weights, -np.inf)
        error = np.exp(logits - logits.max(axis=1, keepdims=True))
        error /= error.sum(axis=1, keepdims=True)
        error[np.arange(GAMES), moves] -= 1
        weights -= LEARNING_RATE / GAMES * (observations.T @ error)
        batch.step(moves)
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new folder for the bot and its weights")
    folder = parser.parse_args().folder
    if folder.exists():
        parser.error(f"{folder} exists already; name a new folder")
    weights = train()
    folder.mkdir(parents=True)
    np.save(folder / "weights.npy", weights)
    bot = shutil.copy(Path(__file__).with_name("policy_bot.py"), folder)
    play = ["play", bot, "random", "--games", "20", "--seed", "test"]
    subprocess.run([sys.executable, "-m", "arena", *play], check=True)


if __name__ == "__main__":
    main()
