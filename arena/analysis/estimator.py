"""Values positions in chances of winning, from what it has learnt of two bots in earlier hands."""

from collections import Counter
from functools import cache

import numpy as np
from numpy.typing import NDArray

from arena.analysis.lookahead import PLAYING, look_ahead
from arena.analysis.models import fitted_model
from arena.analysis.policy_model import PolicyModel
from arena.analysis.race import Race
from arena.analysis.trajectory import DEALT, Steps
from arena.analysis.value_model import result_odds, result_points
from referee.gin.rules import Rules

_USUAL_HANDS = 60  # imagined, so that the first few real ones do not make a bot's lead extreme
_CHUNK = 64  # steps, whose inputs fit in the processor's cache


class Estimator:
    """Whatever it has learnt only makes luck more precise, so long as it was from other deals."""

    def __init__(self, rules: Rules, version: str) -> None:
        self.race = _usual_race(rules, version)
        self._rules, self._version = rules, version
        self._policies = [PolicyModel(fitted_model(version).usual_policy) for _ in range(2)]
        self._points: Counter[int] = Counter()
        self._raced_on = 0

    @property
    def wants_choices(self) -> bool:
        return any(policy.is_learning for policy in self._policies)

    def learn_choices(self, steps: Steps) -> None:
        for seat, policy in enumerate(self._policies):
            policy.learn(steps, seat, fitted_model(self._version).critic)

    def learn_results(self, points: list[int]) -> None:
        """Notes what seat 0 won or lost in some hands."""
        self._points.update(points)
        if self._points.total() > 1.5 * self._raced_on:
            self._raced_on = self._points.total()
            self.race = _race(self._rules, self._version, self._points)

    def luck(self, steps: Steps) -> NDArray[np.float64]:
        """Seat 0's luck at each deal and draw among the steps of whole hands."""
        return self._weigh(steps[steps["move"] < 0], luck=True)

    def chances(self, steps: Steps) -> NDArray[np.float64]:
        """Seat 0's chance of winning before each choice, and after each deal and draw."""
        return self._weigh(steps, luck=False).clip(0, 1)

    def _weigh(self, steps: Steps, luck: bool) -> NDArray[np.float64]:
        is_deal = steps["move"] == DEALT
        deals, hand = steps[is_deal], np.cumsum(is_deal) - 1
        points = result_points(self._rules)[:, None]
        stakes = self._after(deals[:, None], points).mean(axis=2, dtype=np.float32)
        stakes = np.hstack([stakes, stakes[::-1]])  # by result, and then by seat and hand
        policies = np.array([policy.numbers for policy in self._policies])
        model, totals, endings = fitted_model(self._version), np.zeros(len(steps)), []
        for start in range(0, len(steps), _CHUNK):
            part = steps[start : start + _CHUNK]
            ends, inputs = look_ahead(self._rules, part, policies, model.critic, luck)
            playing = ends["outcome"] == PLAYING
            seat, weight, origin = (ends[name][playing] for name in ("seat", "weight", "origin"))
            origin += start
            odds = result_odds(model.layers, inputs)
            odds *= stakes.take(seat * len(deals) + hand[origin], axis=1)
            totals += np.bincount(origin, weight * odds.sum(axis=0), len(steps))
            endings.append(ends[~playing])
            endings[-1]["origin"] += start
        if endings:
            ends = np.concatenate(endings)
            won = ends["points"] * (1 - 2 * ends["seat"])
            after = self._after(deals[hand[ends["origin"]]], won)
            totals += np.bincount(ends["origin"], ends["weight"] * after, len(steps))
        return totals

    def _after(self, deals: Steps, points: NDArray[np.int64]) -> NDArray[np.float64]:
        """Seat 0's chance of winning the game if those hands bring it these points."""
        needs = np.array([deals["needed"], deals["other_needs"]])
        needed, other_needs = np.where(deals["seat"], needs[::-1], needs)
        # Hollywood plays on after it is decided.
        points = points * deals["multiplier"] * (needs.min(axis=0) > 0)
        return self.race.chance(needed - np.maximum(points, 0), other_needs + np.minimum(points, 0))


def _race(rules: Rules, version: str, seen: Counter[int]) -> Race:
    points = result_points(rules)
    if rules.oklahoma:
        points = np.hstack([points, points, points, 2 * points])
    usual = fitted_model(version).usual_results
    odds = np.repeat(usual, points.shape[1]) * _USUAL_HANDS / points.shape[1]
    return Race(rules.target, np.append(points, list(seen)), np.append(odds, list(seen.values())))


@cache
def _usual_race(rules: Rules, version: str) -> Race:
    return _race(rules, version, Counter())
