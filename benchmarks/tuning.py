"""Whether `tune`, at its default settings, gives `heuristic` back its strength from poor values.

The search never meets the real `heuristic`: its opponent is the default, the poor bot itself.
"""

import sys
import time

from arena.local.workers import usable_cores
from arena.workbench import BotLike, compare, tune, with_parameters

POOR = with_parameters("heuristic", near_meld=0.0, danger=20.0)  # both are really 2.0
RANGES = {"near_meld": (0, 10), "danger": (0, 20)}
MOST_ELO, MOST_SECONDS = 15, 600
GAMES_FOR_THE_START, GAMES_FOR_THE_RESULT = 400, 3_000


def gap(label: str, bot: BotLike, games: int, seed: str) -> float:
    """Prints the bot's Elo against `heuristic`, and returns the low end of its 95% interval."""
    found = compare(bot, "heuristic", games=games, seed=f"{seed}/gap", keep_games=False)
    low, high = found.interval
    estimate = f"{found.elo:+.1f} Elo (95%: {low:+.1f} to {high:+.1f})"
    print(f"{label} against heuristic: {estimate}, from {games} fresh games", flush=True)
    return low


def main(seed: str | None = None) -> None:
    began = time.perf_counter()
    result = tune(POOR, RANGES, seed=seed)
    seconds = time.perf_counter() - began
    print(f"tune took {seconds:.0f} s on {usable_cores()} cores, with seed {result.seed}")
    gap(f"the start, {POOR},", POOR, GAMES_FOR_THE_START, result.seed)
    low = gap(f"the result, {result.bot},", result.bot, GAMES_FOR_THE_RESULT, result.seed)
    outcome = "met" if low >= -MOST_ELO and seconds <= MOST_SECONDS else "MISSED"
    print(f"the whole interval within {MOST_ELO} Elo, in {MOST_SECONDS} s: {outcome}")


if __name__ == "__main__":
    main(*sys.argv[1:2])
