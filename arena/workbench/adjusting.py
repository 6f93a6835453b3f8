"""Takes the luck out of mirrored pairs of games."""

from collections.abc import Sequence

import numpy as np

from arena.analysis.estimator import Estimator
from arena.analysis.trajectory import recorded_trajectory
from referee.gin.rules import Rules
from referee.seats import seat_of, winning_player
from referee.v1.game_pb2 import GameRecord

_TRUST = 3.0  # about forty pairs' squared luck, imagined to have been estimated exactly


def plain_score(pair: Sequence[GameRecord]) -> float:
    """The first bot's share of the games."""
    shares = [{0: 1.0, 1: 0.0, None: 0.5}[winning_player(game)] for game in pair]
    return sum(shares) / len(shares)


class Adjuster:
    """Scores the pairs of one match in order, for its first bot.

    It carries forward how the bots play, what each scores in a hand, and how much of the estimated
    luck has shown in the results. All are settled before a pair's cards are looked at, so no bias
    comes of them.
    """

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._estimator = Estimator(rules)
        self._pairs, self._total = 1, 0.5
        self._products = self._squares = _TRUST

    def score(self, pair: Sequence[GameRecord]) -> float:
        rules, estimator = self._rules, self._estimator
        games = [
            recorded_trajectory(rules, game, seat_of(0, game.number) == 1, estimator.wants_choices)
            for game in pair
        ]
        steps = np.concatenate([game.steps for game in games])
        plain, luck = plain_score(pair), float(estimator.luck(steps).sum()) / len(pair)
        # Rounded, so that bots which play alike score exactly a half.
        score = plain - round(luck * self._products / self._squares, 5)

        estimator.learn_choices(steps)
        estimator.learn_results([points for game in games for points in game.points])
        self._products += luck * (plain - self._total / self._pairs)
        self._squares += luck**2
        self._pairs += 1
        self._total += score
        return score
