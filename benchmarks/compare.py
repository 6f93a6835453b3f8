"""What `arena compare` gains over counting wins, and whether its error bars and verdicts hold."""

import argparse
import json
import random
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Sequence
from math import ceil, sqrt
from pathlib import Path
from statistics import fmean, variance
from tempfile import TemporaryDirectory
from typing import NamedTuple

from arena.competitions.sequential import Bounds, PairScores, Verdict, elo_of, score_of
from arena.local.schedule import schedule
from arena.workbench import compare
from arena.workbench.comparing.luck import Adjuster, plain_score
from arena.workbench.new import new_bot
from arena.workbench.playing.local_run import Options, local_run
from referee.gin.rules import Rules
from referee.v1.game_pb2 import GameRecord

ROOT = Path(__file__).parents[1]
LOOKAHEAD = str(ROOT / "benchmarks" / "bots" / "lookahead.py")
SHORT_RUN = 10  # pairs
SHORT_RUNS = 100
ONE_LINE_CHANGE = ("knock_at = 10", "knock_at = 5")


class Measured(NamedTuple):
    pairs: Sequence[Sequence[GameRecord]]
    scores: Sequence[float]


def play(bots: Sequence[str], games: int, seed: str, rules: str) -> list[GameRecord]:
    options = Options(
        seed=seed,
        rules=rules,
        jobs=None,
        move_time=None,
        bank=None,
        tables=64,
        out=None,
        keep_games=False,
        progress=False,
        debug=False,
    )
    with local_run(bots, options) as run:
        terms = run.terms(games, mirrored=True)
        matches = schedule([bot.player for bot in run.bots.values()], terms)
        return [record for _, record in run.play(matches, terms)]
    raise KeyboardInterrupt


def adjusted(pairs: Sequence[Sequence[GameRecord]], rules: str) -> list[float]:
    adjuster = Adjuster(Rules.preset(rules))
    return [adjuster.score(pair) for pair in pairs]


def summary(scores: Sequence[float]) -> PairScores:
    counted = PairScores()
    for score in scores:
        counted.add(score)
    return counted


def measure(label: str, bots: Sequence[str], settings: argparse.Namespace) -> Measured:
    records = play(bots, settings.games, f"{settings.seed}/{label}", settings.rules)
    pairs = list(zip(records[::2], records[1::2], strict=True))
    began = time.thread_time()
    scores = adjusted(pairs, settings.rules)
    cost = 1000 * (time.thread_time() - began) / len(records)
    plain = list(map(plain_score, pairs))
    ours, luck = summary(scores), summary([a - b for a, b in zip(plain, scores, strict=True)])
    per_game = variance([plain_score([game]) for game in records])

    print(f"\n{label}")
    print("  games that plain counting needs for the same error, for each one of")
    print(f"    mirroring alone: {gain(per_game, plain)}")
    print(f"    compare:         {gain(per_game, scores)}")
    print(f"  compare, {len(records)} games: {ours.mean:.4f} ± {ours.stderr:.4f}")
    print(f"  mean luck, which should be 0: {luck.mean:+.4f} ± {luck.stderr:.4f}")
    print(f"  adjusting takes {cost:.1f} ms of CPU a game", flush=True)
    return Measured(pairs, scores)


def gain(per_game: float, scores: Sequence[float]) -> str:
    """With the standard error that comes from the scores' variance."""
    mean = fmean(scores)
    squares = summary([(score - mean) ** 2 for score in scores])
    ratio = per_game / 2 / variance(scores)
    return f"{ratio:.2f} ± {ratio * squares.stderr / squares.mean:.2f}"


def check_error_bars(matches: Sequence[Measured], rules: str) -> None:
    """Pairs have unrelated deals, so each stretch with an adjuster of its own is a whole run."""
    stated, real = [], []
    for pairs, _ in matches:
        starts = range(0, len(pairs) - SHORT_RUN + 1, SHORT_RUN)[: ceil(SHORT_RUNS / len(matches))]
        runs = [summary(adjusted(pairs[start : start + SHORT_RUN], rules)) for start in starts]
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


def simulate_intervals(scores: Sequence[float], runs: int) -> None:
    """Runs that stop by themselves, with the noise of these scores about a known gain."""
    bounds, chooser, mean = Bounds(), random.Random(0), fmean(scores)
    print(f"\nintervals in {runs} simulated runs each, and the same without allowing for stopping")
    for elo in (0, 5, 10, 15, 20, 30, 50, 75, 100):
        truth, allowed, plain, contradictions = score_of(elo), [], [], 0
        for _ in range(runs):
            run = PairScores()
            while (verdict := bounds.verdict_so_far(run)) is Verdict.UNDECIDED:
                run.add(chooser.choice(scores) - mean + truth)
            allowed.append(found := bounds.estimate(run, verdict))
            plain.append(run.estimate())
            is_better = verdict is Verdict.BETTER
            contradictions += not (found.low > 0.5 if is_better else elo_of(found.high) < 20)
        held, plain_held = (
            fmean(e.low < truth < e.high for e in each) for each in (allowed, plain)
        )
        gain, plain_gain = (fmean(elo_of(e.score) for e in each) for each in (allowed, plain))
        print(
            f"  true gain {elo:3} Elo: held in {held:.1%} ({plain_held:.1%}), mean estimate "
            f"{gain:5.1f} ({plain_gain:5.1f}), {contradictions} contradict their verdict",
            flush=True,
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
    parser.add_argument("--pair", nargs=2, metavar="BOT", help="measure only these two bots")
    parser.add_argument("--rules", default="standard", help="a preset")
    parser.add_argument("--seed", default="benchmark")
    parser.add_argument("--intervals", action="store_true", help="only simulate the intervals")
    settings = parser.parse_args()
    if settings.intervals:
        bots = settings.pair or ["heuristic", "simple"]
        result = compare(*bots, games=settings.games, seed=settings.seed, rules=settings.rules)
        simulate_intervals([pair["score"] for pair in result.pairs], runs=4000)
        return
    with TemporaryDirectory() as scratch:
        new_bot(starter := Path(scratch, "starter"), "python")
        changed = f"{starter}:knock_at=5"
        pairs = {
            "lookahead against a new bot, neither fitted on": [LOOKAHEAD, changed],
            "a new bot knocking at 5 against itself at 10": [changed, str(starter)],
            "heuristic against simple": ["heuristic", "simple"],
            "expert against heuristic": ["expert", "heuristic"],
            "champion against expert": ["champion", "expert"],
        }
        if settings.pair:
            pairs = {" against ".join(settings.pair): settings.pair}
        measured = [measure(label, bots, settings) for label, bots in pairs.items()]
        check_error_bars(measured, settings.rules)
        if not settings.pair:
            simulate_verdicts(measured[0].scores, runs=1000)
            simulate_intervals(measured[2].scores, runs=4000)
            time_a_change(Path(scratch), settings.seed)


if __name__ == "__main__":
    main()
