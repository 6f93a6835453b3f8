"""How often a pass or fail is wrong or missing, and how many games it takes."""

import numpy as np

from arena.competitions.pass_mark import pass_share
from arena.competitions.tally import Tally
from arena.server.store.outcomes import tally_games
from referee.gin.rules import Rules
from tools.harness.adjusted_games import given_up, played
from tools.harness.pass_chances import Outcomes, calculated, resampled, simulated

GAMES, BOTS = 150, 5_000


def _line(outcomes: Outcomes) -> str:
    chances = ", ".join(f"{verdict} {chance:.4%}" for verdict, chance in outcomes.chances.items())
    return f"{chances}; {outcomes.mean_games:,.0f} games"


def _with_luck_taken_out() -> None:
    rules = Rules()
    level = list(played(rules, GAMES))
    styles = {
        "simple": level,
        "forfeits when lucky": (given_up(rules, game, lambda luck: luck > 0.2) for game in level),
        "forfeits when unlucky": (given_up(rules, g, lambda luck: luck < -0.2) for g in level),
        "one move in ten at random": played(rules, GAMES, slips=0.1),
        "heuristic": played(rules, GAMES, "heuristic"),
    }
    print(f"--luck rank: {BOTS:,} bots whose games are drawn from {GAMES} against simple")
    for style, records in styles.items():
        games = [tally_games([record])[0] for record in records]
        plain, adjusted = (pass_share(sum(games, Tally()), less) for less in (False, True))
        print(f"{style}, which scores {plain:.1%} and adjusted {adjusted:.1%}")
        print(f"  on the mark: {_line(resampled(games, adjusted, BOTS, True))}")
        for label, share, less_luck in ("plain", plain, False), ("adjusted", adjusted, True):
            below = resampled(games, share + 0.05, BOTS // 10, less_luck)
            print(f"  5 points below it, {label}: {_line(below)}")


def main() -> None:
    for mark in (0.5, 0.25, 0.75):
        for points in (-5, 0, 1, 2, 3, 5, 10, 20):
            print(f"mark {mark}, {points:+} points: {_line(calculated(mark + points / 100, mark))}")
    for share in (0.45, 0.55):
        print(f"mark 0.5, 100,000 simulated at {share}: {_line(simulated(share, 0.5, 100_000))}")
    games = sum(calculated(share, 0.5).mean_games for share in np.linspace(0.25, 0.75, 60))
    print(f"a class of 60, spread evenly from 25% to 75%: {games:,.0f} games")
    _with_luck_taken_out()


if __name__ == "__main__":
    main()
