"""What `arena compare` gains over counting wins, and whether its error bars and verdicts hold."""

import argparse
import json
import random
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Sequence
from math import ceil, hypot, sqrt
from pathlib import Path
from statistics import fmean, variance
from tempfile import TemporaryDirectory
from typing import NamedTuple

from arena.competitions.sequential import Bounds, PairScores, Verdict, score_of
from arena.local.run import play_games
from arena.local.schedule import Terms
from arena.workbench.adjusting import Adjuster, plain_score
from arena.workbench.entrants import entrants, named_bots
from arena.workbench.new import new_bot
from referee.clock import Clock
from referee.gin.rules import Rules
from referee.v1.game_pb2 import GameRecord

LOOKAHEAD = str(Path(__file__).parent / "bots" / "lookahead.py")
SHORT_RUN = 10  # pairs
SHORT_RUNS = 100
ONE_LINE_CHANGE = ("knock_at = 10", "knock_at = 5")


class Measured(NamedTuple):
    pairs: Sequence[Sequence[GameRecord]]
    scores: Sequence[float]


def play(bots: Sequence[str], games: int, seed: str, mirrored: bool) -> list[GameRecord]:
    terms = Terms(games, seed, Rules(), Clock(), mirrored=mirrored)
    with named_bots(bots) as specs:
        return [record for _, record in play_games(entrants(specs), terms)]


def adjusted(pairs: Sequence[Sequence[GameRecord]]) -> list[float]:
    adjuster = Adjuster(Rules())
    return [adjuster.score(pair) for pair in pairs]


def summary(scores: Sequence[float]) -> PairScores:
    counted = PairScores()
    for score in scores:
        counted.add(score)
    return counted


def measure(label: str, bots: Sequence[str], games: int, plain_games: int, seed: str) -> Measured:
    began = time.perf_counter()
    records = play(bots, games, f"{seed}/{label}/mirrored", mirrored=True)
    playing = time.perf_counter() - began
    pairs = list(zip(records[::2], records[1::2], strict=True))
    began, cpu = time.perf_counter(), time.process_time()
    scores = adjusted(pairs)
    adjusting, cpu = time.perf_counter() - began, time.process_time() - cpu
    others = play(bots, plain_games, f"{seed}/{label}/plain", mirrored=False)
    plain = [plain_score([game]) for game in others]
    ours, long_run = summary(scores), summary(plain)
    per_game = variance(plain + [plain_score([game]) for game in records])

    print(f"\n{label}")
    print("  games that plain counting needs for the same error, for each one of")
    print(f"    mirroring alone: {gain(per_game, list(map(plain_score, pairs)))}")
    print(f"    compare:         {gain(per_game, scores)}")
    print(f"  compare, {games} games: {ours.mean:.4f} ± {ours.stderr:.4f}")
    print(f"  plain, {plain_games} other games: {long_run.mean:.4f} ± {long_run.stderr:.4f}")
    apart = abs(ours.mean - long_run.mean) / hypot(ours.stderr, long_run.stderr)
    print(f"  they differ by {apart:.1f} standard errors")
    print(
        f"  adjusting takes {1000 * cpu / games:.1f} ms of CPU a game, "
        f"and {adjusting / playing:.0%} of the time that playing takes"
    )
    return Measured(pairs, scores)


def gain(per_game: float, scores: Sequence[float]) -> str:
    """With the standard error that comes from the scores' variance."""
    mean = fmean(scores)
    squares = summary([(score - mean) ** 2 for score in scores])
    ratio = per_game / 2 / variance(scores)
    return f"{ratio:.2f} ± {ratio * squares.stderr / squares.mean:.2f}"


def check_error_bars(matches: Sequence[Measured]) -> None:
    """Pairs have unrelated deals, so each stretch with an adjuster of its own is a whole run."""
    stated, real = [], []
    for pairs, _ in matches:
        starts = range(0, len(pairs) - SHORT_RUN + 1, SHORT_RUN)[: ceil(SHORT_RUNS / len(matches))]
        runs = [summary(adjusted(pairs[start : start + SHORT_RUN])) for start in starts]
        stated += [run.stderr**2 for run in runs]
        real.append(variance(run.mean for run in runs))
    spread = sqrt(fmean(real))
    print(
        f"\n{len(stated)} runs of {2 * SHORT_RUN} games: stated stderr {sqrt(fmean(stated)):.4f}, "
        f"real spread {spread:.4f} ± {spread / sqrt(2 * (len(stated) - len(matches))):.4f}"
    )


def simulate_verdicts(scores: Sequence[float], runs: int) -> None:
    """Real pairs' noise about a known truth, and then a change that matters in few pairs."""
    bounds, chooser, mean = Bounds(), random.Random(0), fmean(scores)
    print(f"\nverdicts in {runs} simulated runs each (the aim is {bounds.error_rate:.0%} wrong)")
    for share in (1.0, 0.2):
        for elo in (bounds.low, bounds.high):
            shift = 0.5 - mean + (score_of(elo) - 0.5) / share
            verdicts, games = Counter[Verdict](), 0
            for _ in range(runs):
                run = PairScores()
                while (verdict := bounds.verdict_so_far(run)) is Verdict.UNDECIDED:
                    run.add(chooser.choice(scores) + shift if chooser.random() < share else 0.5)
                verdicts[verdict] += 1
                games += 2 * run.pairs
            better = verdicts[Verdict.BETTER] / runs
            print(
                f"  true gain {elo:2.0f} Elo, bots differ in {share:4.0%} of pairs: "
                f"{better if elo == bounds.low else 1 - better:.1%} wrong, "
                f"{verdicts[Verdict.WORSE] / runs:.1%} called worse, {games / runs:.0f} games"
            )


def time_a_change(folder: Path, seed: str) -> None:
    def arena(*words: str) -> str:
        command = [sys.executable, "-m", "arena", *words]
        return subprocess.run(
            command, cwd=folder, check=True, stdout=subprocess.PIPE
        ).stdout.decode()

    began = time.perf_counter()
    arena("new", "before")
    arena("new", "after")
    source = folder / "after" / "bot.py"
    source.write_text(source.read_text("utf-8").replace(*ONE_LINE_CHANGE), "utf-8")
    quick = json.loads(arena("compare", "after", "before", "--json", "--seed", seed))
    seconds = time.perf_counter() - began
    print(f"\nfrom `arena new` to a verdict on knocking at 5: {seconds:.1f} s")
    print("  {verdict}, after {games} games".format_map(quick))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000, help="mirrored games for each pair")
    parser.add_argument("--plain-games", type=int, default=2000)
    parser.add_argument("--pair", nargs=2, metavar="BOT", help="measure only these two bots")
    parser.add_argument("--seed", default="benchmark")
    settings = parser.parse_args()
    sizes = settings.games, settings.plain_games, settings.seed
    if settings.pair:
        check_error_bars([measure(" against ".join(settings.pair), settings.pair, *sizes)])
        return
    with TemporaryDirectory() as scratch:
        new_bot(starter := Path(scratch, "starter"), "python")
        changed = f"{starter}:knock_at=5"
        fitted = measure("heuristic against simple", ["heuristic", "simple"], *sizes)
        unlike = measure(
            "lookahead against a new bot, neither fitted on", [LOOKAHEAD, changed], *sizes
        )
        alike = measure(
            "a new bot knocking at 5 against itself at 10", [changed, str(starter)], *sizes
        )
        check_error_bars([fitted, unlike, alike])
        simulate_verdicts(unlike.scores, runs=1000)
        time_a_change(Path(scratch), settings.seed)


if __name__ == "__main__":
    main()
