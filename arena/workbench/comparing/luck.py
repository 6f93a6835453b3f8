"""Takes the luck out of the games of mirrored matches, in workers and while play goes on."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from arena.analysis.estimator import Estimator
from arena.analysis.luck import MODEL_VERSION
from arena.analysis.trajectory import recorded_trajectory
from arena.local.workers import Task, Workers
from arena.replays.format import MatchFacts
from referee.gin.rules import Rules
from referee.seats import seat_of, winning_player
from referee.v1.game_pb2 import GameRecord

Pair = tuple[GameRecord, GameRecord]
_MOST_PAIRS_IN_A_TASK = 32
_MOST_UNSCORED = 64  # pairs of one match; play then waits, since a verdict may make them needless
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
        self._estimator = Estimator(rules, MODEL_VERSION)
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


class ScoredPair(NamedTuple):
    """Two games with the same deals and the seats exchanged. `score` has had its luck taken out."""

    match: MatchFacts
    games: Pair
    score: float


def adjusted_pairs(
    games: Iterable[tuple[MatchFacts, GameRecord]], matches: Sequence[MatchFacts], workers: Workers
) -> Iterator[list[ScoredPair]]:
    """Yield the first pair of each of the `matches`, then the second of each, and so on."""
    scorers = {match.id: _MatchScorer(match, workers) for match in matches}

    def finished() -> Iterator[list[ScoredPair]]:
        while all(scorer.scored for scorer in scorers.values()):
            yield [scorer.scored.popleft() for scorer in scorers.values()]

    stream = iter(games)
    for (match, first), (_, second) in zip(stream, stream, strict=True):
        scorers[match.id].unscored.append((first, second))
        for scorer in scorers.values():
            scorer.advance(wait=len(scorer.unscored) > _MOST_UNSCORED)
        yield from finished()
    while any(scorer.unscored for scorer in scorers.values()):
        for scorer in scorers.values():
            scorer.advance(wait=True)
        yield from finished()


class _MatchScorer:
    """An Adjuster learns from each pair in turn, so a match has one task at a time.

    The Adjuster travels with the task, and the scores are the same wherever it runs.
    """

    def __init__(self, match: MatchFacts, workers: Workers) -> None:
        self.unscored: list[Pair] = []
        self.scored: deque[ScoredPair] = deque()
        self._match, self._workers = match, workers
        self._adjuster: Adjuster | None = None
        self._task: Task[tuple[Adjuster, list[float]]] | None = None

    def advance(self, wait: bool) -> None:
        if self._task and (wait or self._task.done()):
            (self._adjuster, scores), self._task = self._task.result(), None
            for score in scores:
                self.scored.append(ScoredPair(self._match, self.unscored.pop(0), score))
        if self.unscored and not self._task:
            pairs = self.unscored[:_MOST_PAIRS_IN_A_TASK]
            self._task = self._workers.submit(_score, self._adjuster, self._match.rules, pairs)


def _score(
    adjuster: Adjuster | None, rules: Rules, pairs: list[Pair]
) -> tuple[Adjuster, list[float]]:
    adjuster = adjuster or Adjuster(rules)
    return adjuster, [adjuster.score(pair) for pair in pairs]
