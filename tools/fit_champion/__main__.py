"""Train champion from nothing, against itself and a population of built-in players."""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path
from time import process_time

import numpy as np

from sample_bots.champion.bot import Array
from tools.fit_champion.learning import (
    new_reader,
    new_valuer,
    reading_gradients,
    value_gradients,
)
from tools.fit_champion.playing import play
from tools.fit_champion.tables import Tables, population
from tools.soap import Soap

_STEPS_A_ROUND = 96
_RATE = 2e-3
# After this share of the rounds the reading is left as it is, and more value networks start from
# nothing. Their spread shows how sure a value is.
_LAST_STAGE, _VALUE_NETWORKS = 0.7, 4


def train(
    rounds: int, seed: int, games_at_once: int = 1024
) -> Iterator[tuple[int, dict[str, Array]]]:
    """After each round, the number of games so far and the arrays of weights.npz."""
    random = np.random.default_rng(seed)
    tables = Tables(games_at_once, seed, population(random))
    sample = tables.knowledge(tables.to_move())
    reader = new_reader(sample, random)
    valuers, games = [new_valuer(reader, sample, random)], 0
    last_stage = int(rounds * _LAST_STAGE)
    for number in range(rounds):
        made = play(_averages(reader), _averages(valuers[0]), tables, _STEPS_A_ROUND)
        games += made.games
        if number < last_stage:
            rate = _RATE * min(1, 1.5 * (1 - number / last_stage))
            for rows in _batches(len(made.theirs), 512, random):
                seen, theirs = made.seen.only(rows), made.theirs[rows]
                _step(reader, reading_gradients(_weights(reader), seen, theirs), rate, 0.02)
        while number >= last_stage and len(valuers) < _VALUE_NETWORKS:
            valuers.append(new_valuer(reader, sample, random))
        for valuer in valuers:
            begun = 0 if valuer is valuers[0] else last_stage
            rate = _RATE * (rounds - number) / (rounds - begun)
            for rows in _batches(len(made.inputs), 2048, random):
                inputs, targets = made.inputs[rows], made.targets[rows]
                _step(valuer, value_gradients(_weights(valuer), inputs, targets), rate, 0.01)
        layers = map(np.stack, zip(*map(_averages, valuers), strict=True))
        arrays = {f"reading_{place}": each for place, each in enumerate(_averages(reader))}
        yield games, arrays | {f"value_{place}": each for place, each in enumerate(layers)}


def _batches(size: int, each: int, random: np.random.Generator) -> list[Array]:
    return np.array_split(random.permutation(size), size // each)


def _weights(network: Sequence[Soap]) -> list[Array]:
    return [matrix.weights for matrix in network]


def _averages(network: Sequence[Soap]) -> list[Array]:
    return [matrix.average for matrix in network]


def _step(network: list[Soap], gradients: list[Array], rate: float, averaging: float) -> None:
    for matrix, gradient in zip(network, gradients, strict=True):
        matrix.step(gradient, rate)
        matrix.update_average(averaging)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.fit_champion", description=__doc__)
    parser.add_argument("--rounds", type=int, default=600, help="each is some 600 games")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, required=True, help="the file for the weights")
    chosen = parser.parse_args()
    for number, (games, arrays) in enumerate(train(chosen.rounds, chosen.seed), 1):
        if number % 20 == 0 or number == chosen.rounds:
            np.savez_compressed(chosen.out, allow_pickle=False, **arrays)
            print(f"round {number}: {games:,} games, {process_time():.0f} CPU seconds", flush=True)


if __name__ == "__main__":
    main()
