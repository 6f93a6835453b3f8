"""The Bradley–Terry model's arithmetic, on numbered players with strengths in logits.

A player stronger by `d` wins with probability `1 / (1 + exp(-d))`.
"""

from dataclasses import dataclass

import numpy as np

from arena.competitions.elo import ELO_PER_LOGIT, PRIOR_ELO

Floats = np.typing.NDArray[np.float64]
Flags = np.typing.NDArray[np.bool_]
Indices = np.typing.NDArray[np.intp]

PRIOR_PRECISION = (ELO_PER_LOGIT / PRIOR_ELO) ** 2


@dataclass(frozen=True)
class Pairs:
    """A row for each pair that has played: `first` scored `score` in `games` against `second`.

    `luck` is the part of that score which it owes to the cards.
    """

    first: Indices
    second: Indices
    score: Floats
    games: Floats
    luck: Floats

    def where(self, keep: Flags) -> "Pairs":
        columns = self.first[keep], self.second[keep], self.score[keep], self.games[keep]
        return Pairs(*columns, self.luck[keep])

    def gaps(self, strengths: Floats) -> Floats:
        return strengths[self.first] - strengths[self.second]

    def loss(self, gaps: Floats) -> float:
        """The negative log-likelihood of the scores."""
        return float((self.games * np.logaddexp(0, gaps) - self.score * gaps).sum())

    def slopes(self, gaps: Floats) -> Floats:
        """The loss's first derivative in each gap."""
        win_chances: Floats = (1 + np.tanh(gaps / 2)) / 2
        return self.games * win_chances - self.score

    def curvatures(self, gaps: Floats) -> Floats:
        """The loss's second derivative in each gap."""
        per_game: Floats = (1 - np.tanh(gaps / 2) ** 2) / 4
        return self.games * per_game


def solve(pairs: Pairs, size: int) -> tuple[Floats, Floats]:
    """The most probable strengths and their covariance, by Newton's method."""

    def loss(strengths: Floats) -> float:
        return pairs.loss(pairs.gaps(strengths)) + PRIOR_PRECISION * float((strengths**2).sum()) / 2

    strengths = np.zeros(size)
    while True:
        gaps = pairs.gaps(strengths)
        slopes = pairs.slopes(gaps)
        gradient = PRIOR_PRECISION * strengths
        gradient += np.bincount(pairs.first, slopes, size) - np.bincount(pairs.second, slopes, size)
        hessian = np.zeros((size, size))
        hessian[pairs.first, pairs.second] = -pairs.curvatures(gaps)
        hessian += hessian.T
        np.fill_diagonal(hessian, PRIOR_PRECISION - hessian.sum(axis=1))
        step = np.linalg.solve(hessian, gradient).astype(np.float64)
        # Lopsided results can make a whole step overshoot. The loss is convex, so halving cures it.
        before = loss(strengths)
        while loss(strengths - step) > before:
            step /= 2
        strengths = strengths - step
        if np.abs(step).max(initial=0) < 1e-5:
            return strengths, np.linalg.inv(hessian).astype(np.float64)


def without_luck(pairs: Pairs, strengths: Floats, covariance: Floats) -> Floats:
    """The strengths that `solve` gave, after one more Newton step that takes the luck out.

    Luck is measured as if the players were equal. Between unequal ones the cards decide less, so it
    is weighted by 4p(1 - p). Any weight is fair, as luck averages zero. Fitting the adjusted scores
    afresh would not do, because one below zero sends a strength to minus infinity.
    """
    weights, size = 4 * pairs.curvatures(pairs.gaps(strengths)) / pairs.games, len(strengths)
    luck = weights * pairs.luck
    by_player = np.bincount(pairs.first, luck, size) - np.bincount(pairs.second, luck, size)
    adjusted: Floats = strengths - covariance @ by_player
    return adjusted


def groups(pairs: Pairs, size: int) -> Indices:
    """Label the strongly connected components of "has scored against" (Kosaraju's algorithm).

    The games bound a gap on both sides only within a group (Ford, 1957).
    """
    scored_against: list[list[int]] = [[] for _ in range(size)]
    conceded_to: list[list[int]] = [[] for _ in range(size)]
    for scorer, other in zip(*(column.tolist() for column in scorers(pairs)), strict=True):
        scored_against[scorer].append(other)
        conceded_to[other].append(scorer)

    finished: list[int] = []
    seen: set[int] = set()
    path = [(-1, iter(range(size)))]  # a made-up root that leads to every player
    while path:
        for player in path[-1][1]:
            if player not in seen:
                seen.add(player)
                path.append((player, iter(scored_against[player])))
                break
        else:
            finished.append(path.pop()[0])

    labels = [-1] * size
    for leader in reversed(finished[:-1]):
        reached = [leader]
        while reached:
            player = reached.pop()
            if labels[player] < 0:
                labels[player] = leader
                reached += conceded_to[player]
    return np.array(labels, dtype=np.intp)


def linked(start: Flags, sources: Indices, targets: Indices) -> Flags:
    """Those whom a chain of links, each from a source to its target, reaches from `start`."""
    reached = start.copy()
    while len(new := targets[reached[sources] & ~reached[targets]]):
        reached[new] = True
    return reached


def scorers(pairs: Pairs) -> tuple[Indices, Indices]:
    """A row for each player who has scored against another, and that other."""
    won, lost = pairs.score > 0, pairs.score < pairs.games
    return (
        np.concatenate([pairs.first[won], pairs.second[lost]]),
        np.concatenate([pairs.second[won], pairs.first[lost]]),
    )
