"""Train champion against itself and a population of built-in players, under many rules."""

import argparse
from collections.abc import Iterator, Sequence
from math import ceil
from pathlib import Path
from time import process_time

import numpy as np

from arena.champion.cards import Array
from arena.champion.networks import Networks, networks_in
from referee.gin.rules import PRESETS
from tools.fit_champion.learning import reading_gradients, untrained, value_gradients
from tools.fit_champion.playing import play
from tools.fit_champion.tables import Tables, house_rules, population
from tools.soap import Soap

_STEPS_A_ROUND, _SHARE_LEARNT = 96, 0.6
_PRESETS = [PRESETS["standard"], *PRESETS.values(), *PRESETS.values()]  # a group of games for each
_HOUSE_GROUPS = 3  # one of them gets new rules in every round


def train(
    rounds: int,
    seed: int,
    rates: Sequence[float],
    start: Networks | None = None,
    group_size: int = 192,
) -> Iterator[tuple[int, dict[str, Array]]]:
    """After each round, the number of games so far and the arrays of weights.npz."""
    random = np.random.default_rng(seed)
    rules = [house_rules(random) for _ in range(_HOUSE_GROUPS)] + _PRESETS
    tables, games = Tables(rules, group_size, seed, population(random)), 0
    start = start or untrained(tables.knowledge(tables.to_move()), random)
    reader = [Soap(matrix) for matrix in start.reader]
    valuers = [[Soap(matrix) for matrix in each] for each in zip(*start.valuers, strict=True)]
    for number in range(rounds):
        # They take turns to play, because one is as good as all and is quicker.
        valuer = [matrix[None] for matrix in _averages(valuers[number % len(valuers)])]
        made = play(Networks(_averages(reader), valuer), tables, _STEPS_A_ROUND)
        tables.start_group(number % _HOUSE_GROUPS, house_rules(random))
        games += made.games
        # The optimiser needs a few rounds to find its axes.
        rate = float(np.interp(number, [0, rounds], rates)) * min(1, (number + 1) / 4)
        for rows in _batches(len(made.hidden), 1536, random):
            seen, hidden = made.seen.only(rows), made.hidden[rows]
            _step(reader, reading_gradients(_weights(reader), seen, hidden), rate / 2, 0.02)
        for network in valuers:
            # Each learns from a part of the examples, so that their errors differ.
            batches = _batches(len(made.inputs), 3072, random)
            for rows in batches[: ceil(_SHARE_LEARNT * len(batches))]:
                examples = made.inputs[rows], made.targets[rows], made.worth[rows]
                _step(network, value_gradients(_weights(network), *examples), rate, 0.01)
        layers = map(np.stack, zip(*map(_averages, valuers), strict=True))
        arrays = {f"reading_{place}": each for place, each in enumerate(_averages(reader))}
        yield games, arrays | {f"value_{place}": each for place, each in enumerate(layers)}


def _batches(size: int, each: int, random: np.random.Generator) -> list[Array]:
    return np.array_split(random.permutation(size), max(size // each, 1))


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
    parser.add_argument("--rounds", type=int, default=600, help="each is some 1,000 games")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--rates", type=float, nargs=2, default=(2e-3, 0), help="the first and last learning rates"
    )
    parser.add_argument("--start", type=Path, help="weights to carry on from")
    parser.add_argument("--out", type=Path, required=True, help="the file for the weights")
    chosen = parser.parse_args()
    start = networks_in(np.load(chosen.start), np.float32) if chosen.start else None
    rounds = train(chosen.rounds, chosen.seed, chosen.rates, start)
    for number, (games, arrays) in enumerate(rounds, 1):
        if number % 5 == 0 or number == chosen.rounds:
            halved = {name: each.astype(np.float16) for name, each in arrays.items()}
            np.savez_compressed(chosen.out, allow_pickle=False, **halved)
            print(f"round {number}: {games:,} games, {process_time():.0f} CPU seconds", flush=True)


if __name__ == "__main__":
    main()
