"""`play` from Python against OpenSpiel, with simple bots on both sides."""

import time
import tracemalloc
from statistics import median

from arena.local.workers import usable_cores
from arena.workbench import play
from benchmarks.speed import openspiel_rate

ROUNDS = 3
GAMES = 3_000
OPENSPIEL_HANDS = 1_500


def play_rate(games: int, jobs: int | None = None) -> float:
    """Hands a second over the whole call, which includes starting and stopping the workers."""
    began = time.perf_counter()
    hands = play("simple", "simple", games=games, jobs=jobs).to_dict()["hands"]
    return float(hands / (time.perf_counter() - began))


def bytes_a_game(games: int = 2_048) -> float:
    tracemalloc.start()
    result = play("simple", "simple", games=games, jobs=2)
    held = tracemalloc.get_traced_memory()[0]
    del result
    freed = held - tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return freed / games


def main() -> None:
    ratios, after = [], openspiel_rate(OPENSPIEL_HANDS)
    for _ in range(ROUNDS):
        # On both sides of it, because a shared machine's speed drifts.
        before, rate, after = after, play_rate(GAMES), openspiel_rate(OPENSPIEL_HANDS)
        ratios.append(2 * rate / (before + after))
        print(f"hands/s: OpenSpiel {(before + after) / 2:.0f}, play {rate:.0f}", flush=True)
    print(f"play on {usable_cores()} cores: {median(ratios):.2f}× OpenSpiel")
    print(f"play with jobs=1: {play_rate(GAMES // 6, jobs=1) / after:.2f}× OpenSpiel")
    print(f"a result keeps {bytes_a_game():.0f} bytes a game")


if __name__ == "__main__":
    main()
