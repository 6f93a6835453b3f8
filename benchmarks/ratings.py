"""How often the 95% intervals hold the truth on simulated bots, and how long a refit takes."""

import statistics
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from arena.competitions.pairing import (
    PLACEMENT_GAMES,
    ladder_round,
    placement_opponents,
    round_robin,
)
from arena.competitions.ratings import Fit, fit
from arena.competitions.standings import standings
from arena.competitions.tally import Tally


class Simulation:
    """Bots of known strength, in Elo, that win as often as the Elo formula says."""

    def __init__(self, size: int, spread: float, seed: int) -> None:
        self.random = np.random.default_rng([size, seed])
        self.truth = {f"bot{n}": float(self.random.normal(1000, spread)) for n in range(size)}
        self.results: dict[tuple[str, str], Tally] = {}

    def play(self, pairs: Iterable[tuple[str, str]], games: int) -> None:
        for a, b in pairs:
            chance = 1 / (1 + 10 ** ((self.truth[b] - self.truth[a]) / 400))
            wins = int(self.random.binomial(games, chance))
            self.results[a, b] = self.results.get((a, b), Tally()) + Tally(wins, games - wins)
            self.results[b, a] = self.results.get((b, a), Tally()) + Tally(games - wins, wins)

    def fit(self) -> Fit:
        return fit(self.truth, self.results, "bot0")

    def truth_on_scale(self, fitted: Fit) -> dict[str, float]:
        """The true strengths, shifted so that the field's true average is its rated average."""
        shift = sum(
            weight * (fitted.ratings[bot].rating - self.truth[bot])
            for bot, weight in fitted.field.items()
        )
        return {bot: strength + shift for bot, strength in self.truth.items()}


def tournament(size: int, spread: float, games: int, seed: int) -> Simulation:
    simulation = Simulation(size, spread, seed)
    simulation.play(round_robin(list(simulation.truth)), games)
    return simulation


def ladder(size: int, rounds: int, seed: int) -> Simulation:
    """Rounds of ten-game matches, each paired by the ratings so far, starting from none."""
    simulation = Simulation(size, 300, seed)
    for number in range(rounds):
        ratings = simulation.fit().ratings
        by_rating = sorted(ratings, key=lambda bot: -ratings[bot].rating)
        simulation.play(ladder_round(by_rating, number), 10)
    return simulation


def coverage(simulations: Iterable[Simulation]) -> tuple[float, int]:
    """The share of intervals that hold the truth, and how many there were."""
    held = []
    for simulation in simulations:
        fitted = simulation.fit()
        for bot, truth in simulation.truth_on_scale(fitted).items():
            held.append(fitted.ratings[bot].low <= truth <= fitted.ratings[bot].high)
    return statistics.fmean(held), len(held)


def false_alarms(simulations: Iterable[Simulation]) -> float:
    """How often two bots are told apart; for bots of equal strength it should be 5%."""
    told_apart = []
    for simulation in simulations:
        fitted = simulation.fit()
        told_apart += [not fitted.too_close(a, b) for a, b in pairwise(simulation.truth)]
    return statistics.fmean(told_apart)


@dataclass(frozen=True)
class Placement:
    half_width: float
    error: float


def place_newcomer(simulation: Simulation) -> Placement:
    """Add a bot and give it its placement games, in matches of 20, four at a time."""
    others = {bot: rating.rating for bot, rating in simulation.fit().ratings.items()}
    newcomer = f"bot{len(others)}"
    simulation.truth[newcomer] = float(simulation.random.normal(1000, 300))
    estimate = None
    for _ in range(PLACEMENT_GAMES // 80):
        simulation.play([(newcomer, bot) for bot in placement_opponents(estimate, others, 4)], 20)
        fitted = simulation.fit()
        others = {bot: fitted.ratings[bot].rating for bot in others}
        estimate = fitted.ratings[newcomer].rating
    rating = fitted.ratings[newcomer]
    truth = simulation.truth_on_scale(fitted)[newcomer]
    return Placement((rating.high - rating.low) / 2, rating.rating - truth)


def _milliseconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def main() -> None:
    for label, simulate, runs in (
        (
            "round robin, 3 bots, spread 200, 100 games a pair",
            partial(tournament, 3, 200, 100),
            2000,
        ),
        ("round robin, 8 bots, spread 200, 20 games a pair", partial(tournament, 8, 200, 20), 1000),
        ("round robin, 6 bots, spread 600, 10 games a pair", partial(tournament, 6, 600, 10), 1000),
        ("ladder, 30 bots, 12 rounds", partial(ladder, 30, 12), 150),
        ("ladder, 200 bots, 3 rounds", partial(ladder, 200, 3), 40),
        ("ladder, 200 bots, 30 rounds", partial(ladder, 200, 30), 15),
    ):
        share, intervals = coverage(map(simulate, range(runs)))
        print(f"coverage, {label}: {share:.1%} of {intervals:,} intervals")
    alarms = false_alarms(tournament(4, 0, 50, seed) for seed in range(2000))
    print(f"equal bots told apart: {alarms:.1%}")

    placed = [place_newcomer(ladder(200, 6, seed)) for seed in range(40)]
    widths = [placement.half_width for placement in placed]
    print(
        f"newcomers to a 200-bot ladder, {PLACEMENT_GAMES} games each:"
        f" median interval ±{statistics.median(widths):.0f} Elo, widest ±{max(widths):.0f};"
        f" of {len(placed)}, {sum(width <= 50 for width in widths)} have ±50 or better"
        f" and {sum(abs(p.error) <= 50 for p in placed)} are within 50 Elo of the truth"
    )

    for size in (200, 1000):
        simulation = ladder(size, 4, seed=0)
        # Winless bots are the fit's slow case, so one in twenty is.
        for bot in list(simulation.truth)[1::20]:
            for (a, b), tally in simulation.results.items():
                if a == bot:
                    simulation.results[b, a] = Tally(wins=tally.games)
                    tally.wins, tally.losses = 0, tally.games
        table = partial(standings, list(simulation.truth), simulation.results, order="low")
        print(
            f"{size:,} versions, {len(simulation.results) // 2:,} pairs:"
            f" refit {_milliseconds(simulation.fit):.0f} ms,"
            f" standings with refit {_milliseconds(table):.0f} ms"
        )


if __name__ == "__main__":
    main()
