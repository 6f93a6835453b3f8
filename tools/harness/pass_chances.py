"""The chance of each verdict for a bot of known strength, and the games that it takes."""

import statistics
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass

import numpy as np

from arena.competitions.pass_mark import MoreGames, PassVerdict, judge
from arena.competitions.tally import Tally


@dataclass
class Outcomes:
    chances: dict[PassVerdict, float]
    mean_games: float


def calculated(share: float, mark: float, less_luck: bool = False) -> Outcomes:
    """Exact figures for a bot that wins `share` of its games and draws none."""
    outcomes = Outcomes(dict.fromkeys(PassVerdict, 0.0), 0.0)
    undecided = np.ones(1)  # the chance of each number of wins, with no verdict so far
    while undecided.any():
        games, more = len(undecided) - 1, 0
        for wins in map(int, np.flatnonzero(undecided)):
            answer = judge(Tally(wins, games - wins), mark, less_luck)
            if isinstance(answer, MoreGames):
                more = answer.games
            else:
                outcomes.chances[answer] += undecided[wins]
                outcomes.mean_games += undecided[wins] * games
                undecided[wins] = 0
        for _ in range(more):
            undecided = np.convolve(undecided, [1 - share, share])
    return outcomes


def simulated(share: float, mark: float, bots: int, draws: float = 0.0) -> Outcomes:
    """Figures from `bots` seeded bots that draw `draws` of their games and score `share`."""
    random = np.random.default_rng(0)
    chances = [share - draws / 2, 1 - share - draws / 2, draws]
    return _judged(lambda n: Tally(*random.multinomial(n, chances).tolist()), mark, bots, False)


def resampled(games: Sequence[Tally], mark: float, bots: int, less_luck: bool) -> Outcomes:
    """Figures from `bots` seeded bots whose games are drawn by lot from these, one to a tally."""
    random, table = np.random.default_rng(0), np.array(list(map(astuple, games)))

    def play(count: int) -> Tally:
        times = np.bincount(random.integers(len(table), size=count), minlength=len(table))
        return Tally(*(times @ table).tolist())

    return _judged(play, mark, bots, less_luck)


def _judged(play: Callable[[int], Tally], mark: float, bots: int, less_luck: bool) -> Outcomes:
    verdicts: Counter[PassVerdict] = Counter()
    games = []
    for _ in range(bots):
        record = Tally()
        while isinstance(answer := judge(record, mark, less_luck), MoreGames):
            record += play(answer.games)
        verdicts[answer] += 1
        games.append(record.games)
    return Outcomes({each: verdicts[each] / bots for each in PassVerdict}, statistics.fmean(games))
