"""Ratings with 95% intervals, fitted to all the results at once. See docs/ratings.md."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from arena.competitions.bradley_terry import (
    Flags,
    Floats,
    Indices,
    Pairs,
    groups,
    linked,
    scorers,
    solve,
    without_luck,
)
from arena.competitions.elo import CENTRE, ELO_PER_LOGIT, Z_95, precision
from arena.competitions.tally import MILLION, Results


@dataclass(frozen=True, slots=True)
class Rating:
    """`low` to `high` is a 95% interval on the strength relative to the reference group.

    An end that the games do not bound comes from the prior alone, and means nothing.
    """

    rating: float
    low: float
    high: float
    has_low: bool = False
    has_high: bool = False


class Fit:
    """The `ratings` by player, and the `reference_group`: each player's weight in the average
    that the intervals are measured from. Made by `fit`.
    """

    def __init__(
        self, players: Iterable[str], results: Results, anchor: str | None, less_luck: bool
    ) -> None:
        everyone = sorted(set(players))
        self._index, pairs = _number(everyone, results)
        self._strengths, self._covariance = solve(pairs, len(self._index))
        self._estimates = self._strengths
        if less_luck:
            self._estimates = without_luck(pairs, self._strengths, self._covariance)
        self._groups = groups(pairs, len(self._index))
        self._one_sided = pairs.where(self._groups[pairs.first] != self._groups[pairs.second])

        weights = _reference_weights(pairs, self._groups, self._covariance)
        centre = float(weights @ self._estimates)
        origin = self._estimates[self._index[anchor]] if anchor in self._index else centre

        def elo(strength: float) -> float:
            return float(CENTRE + ELO_PER_LOGIT * (strength - origin))

        gameless = Rating(elo(centre), elo(centre) - precision(0), elo(centre) + precision(0))
        ratings = dict.fromkeys(everyone, gameless)
        with_reference = self._covariance @ weights
        deviations = np.sqrt(_variances_from(weights, self._covariance))
        reference_groups = set(self._groups[weights > 0].tolist())
        has_low, has_high = _bounded(pairs, weights > 0)
        for player, number in self._index.items():
            strength, deviation = self._estimates[number], deviations[number]
            down = up = Z_95
            if reference_groups != {self._groups[number]}:
                direction = (self._covariance[number] - with_reference) / deviation
                down, up = self._reach(-direction), self._reach(direction)
            ratings[player] = Rating(
                elo(strength),
                elo(strength - down * deviation),
                elo(strength + up * deviation),
                bool(has_low[number]),
                bool(has_high[number]),
            )
        self.ratings: Mapping[str, Rating] = ratings
        self.reference_group: Mapping[str, float] = dict(
            zip(self._index, weights.tolist(), strict=True)
        )

    def too_close(self, a: str, b: str) -> bool:
        """Whether the 95% interval on the difference between two players holds zero."""
        if a == b or a not in self._index or b not in self._index:
            return True
        lower, upper = sorted((self._index[a], self._index[b]), key=lambda i: self._estimates[i])
        closing = self._covariance[lower] - self._covariance[upper]
        deviation = math.sqrt(closing[lower] - closing[upper])
        same_group = self._groups[lower] == self._groups[upper]
        reach = Z_95 if same_group else self._reach(closing / deviation)
        return bool(self._estimates[upper] - self._estimates[lower] <= reach * deviation)

    def _reach(self, direction: Floats) -> float:
        """How many times the strengths can move by `direction`, which is one standard deviation
        long, before a likelihood-ratio test at 95% objects.

        Curvature alone says 1.96, but between groups it misleads: 400 wins to none is flat at
        the fit and a cliff below it. So those pairs' parabolas give way to their exact loss.
        """
        pairs = self._one_sided
        gaps, moves = pairs.gaps(self._strengths), pairs.gaps(direction)
        start = pairs.loss(gaps)
        slope = float((pairs.slopes(gaps) * moves).sum())
        other_curvature = 1 - float((pairs.curvatures(gaps) * moves**2).sum())
        reach, step = Z_95, math.inf
        while abs(step) > 1e-4:  # Newton's method, on a convex and rising function
            moved = gaps + reach * moves
            rise = pairs.loss(moved) - start - slope * reach + other_curvature * reach**2 / 2
            rate = float((pairs.slopes(moved) * moves).sum()) - slope + other_curvature * reach
            step = (rise - Z_95**2 / 2) / rate
            reach -= step
        return reach


def fit(
    players: Iterable[str], results: Results, anchor: str | None = None, less_luck: bool = False
) -> Fit:
    """Rate `players` on the games dealt among them; walkovers and other players are ignored.

    `anchor` is put at 1000 if it has played, and otherwise the reference group's average is.
    With `less_luck` the ratings have luck taken out, and their intervals keep their width.
    """
    return Fit(players, results, anchor, less_luck)


def _number(players: list[str], results: Results) -> tuple[dict[str, int], Pairs]:
    """Number the players who have games, and sort the pairs, so that no input order matters."""
    place = {player: number for number, player in enumerate(players)}
    table = np.array(
        [
            (place[a], place[b], tally.wins + tally.draws / 2, games, tally.luck / MILLION)
            for (a, b), tally in results.items()
            if a < b and a in place and b in place and (games := tally.games)
        ],
        dtype=np.float64,
    ).reshape(-1, 5)
    table = table[np.lexsort((table[:, 1], table[:, 0]))]
    played, numbers = np.unique(table[:, :2].astype(np.intp).ravel(), return_inverse=True)
    index = {players[old]: new for new, old in enumerate(played.tolist())}
    return index, Pairs(numbers[0::2], numbers[1::2], *table[:, 2:].T.copy())


def _bounded(pairs: Pairs, reference: Flags) -> tuple[Flags, Flags]:
    """Whose strength the games bound from below, and whose from above.

    A winless player has no lower bound. Nor has one whose only wins are against those who never
    score against the reference group, if that group does score against it. And so the other way.
    """
    winners, losers = scorers(pairs)
    below, above = linked(reference, winners, losers), linked(reference, losers, winners)
    players = np.arange(len(reference))
    return np.isin(players, winners) & (above | ~below), np.isin(players, losers) & (below | ~above)


def _reference_weights(pairs: Pairs, labels: Indices, covariance: Floats) -> Floats:
    """Weights for an average that is itself well measured, so that it widens no one's interval."""
    if not len(labels):
        return np.zeros(0)
    inner = pairs.where(labels[pairs.first] == labels[pairs.second])
    if not len(inner.games):
        return np.full(len(labels), 1 / len(labels))
    sizes = np.bincount(labels)
    games = np.bincount(labels[inner.first], inner.games, len(sizes))
    members = labels == np.lexsort((games, sizes))[-1]
    weights: Floats = members / members.sum()
    for _ in range(8):  # each pass shrinks an outlier's weight several times over
        variances = _variances_from(weights, covariance)
        # Adding the median keeps any one player from becoming the whole reference group.
        weights = members / (variances + np.median(variances[members]))
        weights /= weights.sum()
    return weights


def _variances_from(weights: Floats, covariance: Floats) -> Floats:
    """The variance of each strength less the weighted average of all."""
    with_average = covariance @ weights
    variances: Floats = covariance.diagonal() - 2 * with_average + weights @ with_average
    return variances
