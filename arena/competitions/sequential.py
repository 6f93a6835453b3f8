"""Is one bot better than another? A sequential test over the scores of mirrored pairs of games.

It is Wald's probability ratio test on a normal approximation, with the variance taken from the
scores themselves, as in Van den Bergh's notes on the generalised test that fishtest uses.
"""

import math
from dataclasses import dataclass
from enum import StrEnum

from arena.competitions.elo import ELO_PER_LOGIT, Z_95

# Added to the sum of squares, so that a run of like scores cannot pass for certainty. Bots that
# never differ are then called alike after about 50 pairs, as an exact test would have it.
_DOUBT = 0.4
_Z_WORSE = 3.0  # a run stops when it is down, so an ordinary 95% limit would say "worse" too often
_MOST_LOPSIDED = 0.001  # a score of 0 or 1 has no Elo


class Verdict(StrEnum):
    BETTER = "better"
    NOT_BETTER = "not better"
    WORSE = "worse"
    NO_DIFFERENCE = "no difference"
    UNDECIDED = "undecided"


@dataclass
class PairScores:
    """The running mean and spread of scores, by Welford's method."""

    pairs: int = 0
    mean: float = 0.5
    squares: float = 0.0

    def add(self, score: float) -> None:
        self.pairs += 1
        step = score - self.mean
        self.mean += step / self.pairs
        self.squares += step * (score - self.mean)

    @property
    def stderr(self) -> float:
        if self.pairs < 2:
            return 0.5  # as much as a score can have
        return math.sqrt(self.squares / (self.pairs - 1) / self.pairs)

    @property
    def cautious_stderr(self) -> float:
        return math.sqrt(self.squares + _DOUBT) / max(self.pairs, 1)

    @property
    def all_even(self) -> bool:
        return self.mean == 0.5 and self.squares == 0


@dataclass(frozen=True)
class Bounds:
    """Tells a gain of `high` Elo from one of `low`, and mistakes each at `error_rate`."""

    low: float = 0.0
    high: float = 20.0
    error_rate: float = 0.05

    def evidence(self, scores: PairScores) -> float:
        """The log likelihood ratio, scaled so that 1 accepts `high` and -1 accepts `low`."""
        low, high = score_of(self.low), score_of(self.high)
        ratio = (high - low) * (scores.mean - (low + high) / 2) / scores.cautious_stderr**2
        return ratio / math.log(1 / self.error_rate - 1)

    def verdict_so_far(self, scores: PairScores) -> Verdict:
        """To be asked after every pair, until it is no longer undecided."""
        evidence = self.evidence(scores)
        if scores.all_even and (abs(evidence) >= 1 or Bounds().evidence(scores) <= -1):
            return Verdict.NO_DIFFERENCE
        if evidence >= 1:
            return Verdict.BETTER
        if evidence > -1:
            return Verdict.UNDECIDED
        clearly = scores.mean + _Z_WORSE * scores.cautious_stderr < 0.5
        return Verdict.WORSE if clearly else Verdict.NOT_BETTER

    def verdict_at_end(self, scores: PairScores) -> Verdict:
        """For a number of games that was chosen beforehand: where the 95% interval lies."""
        margin = Z_95 * scores.cautious_stderr
        if scores.all_even:
            return Verdict.NO_DIFFERENCE
        if scores.mean - margin > score_of(self.low):
            return Verdict.BETTER
        if scores.mean + margin < 0.5:
            return Verdict.WORSE
        if scores.mean + margin < score_of(self.high):
            return Verdict.NOT_BETTER
        return Verdict.UNDECIDED


def score_of(elo: float) -> float:
    return 1 / (1 + math.exp(-elo / ELO_PER_LOGIT))


def elo_of(score: float) -> float:
    """
    >>> round(elo_of(0.75)), round(elo_of(1.0))
    (191, 1200)
    """
    score = min(max(score, _MOST_LOPSIDED), 1 - _MOST_LOPSIDED)
    return ELO_PER_LOGIT * math.log(score / (1 - score))
