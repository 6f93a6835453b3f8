"""Learn a linear policy from the hands that `simple` wins, and enter it against `random`."""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

# With batches this small, numpy's threads only wait for each other, the more so on a busy machine.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
from numpy.typing import NDArray

from arena.training import MOVE_COUNT, OBSERVATION_SIZE, encode
from arena.training.replays import read_examples

EPOCHS = 8
BATCH = 64
LEARNING_RATE = 1.0


def arena(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "arena", *arguments], check=True)


def train(replays: Path) -> NDArray[np.float32]:
    """Softmax regression: make the recorded move the likeliest of the legal ones."""
    rows = [
        (*encode(view), move)
        for view, move, outcome in read_examples(replays)
        if outcome.points > 0
    ]
    observations, masks, moves = map(np.array, zip(*rows, strict=True))
    weights = np.zeros((OBSERVATION_SIZE, MOVE_COUNT), np.float32)
    random = np.random.default_rng(0)
    for _ in range(EPOCHS):
        for batch in np.array_split(random.permutation(len(rows)), len(rows) // BATCH):
            logits = np.where(masks[batch], observations[batch] @ weights, -np.inf)
            error = np.exp(logits - logits.max(axis=1, keepdims=True))
            error /= error.sum(axis=1, keepdims=True)
            error[np.arange(len(batch)), moves[batch]] -= 1
            weights -= LEARNING_RATE / len(batch) * (observations[batch].T @ error)
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new folder for the bot and its weights")
    folder = parser.parse_args().folder
    if folder.exists():
        parser.error(f"{folder} exists already; name a new folder")
    with TemporaryDirectory() as scratch:
        replays = Path(scratch, "games.jsonl")
        arena("play", "simple", "simple", "--games", "100", "--seed", "learn", "--out", replays)
        weights = train(replays)
    folder.mkdir(parents=True)
    np.save(folder / "weights.npy", weights)
    bot = shutil.copy(Path(__file__).with_name("policy_bot.py"), folder)
    arena("play", bot, "random", "--games", "20", "--seed", "test")


if __name__ == "__main__":
    main()
