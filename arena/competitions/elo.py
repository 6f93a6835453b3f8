"""The Elo scale, and what a number of games can measure on it. Quick to import: no numpy."""

import math

CENTRE = 1000.0
ELO_PER_LOGIT = 400 / math.log(10)  # 400 Elo is odds of ten to one
Z_95 = 1.959964  # standard deviations either side that hold 95% of a normal distribution
PRIOR_ELO = 2000.0  # a tighter prior squeezes a long ladder, and its intervals then miss


def precision(games_each: int) -> float:
    """The expected 95% half-width, in Elo, of a bot after so many games against its equals.

    >>> round(precision(400))
    34
    """
    information = games_each / 4 + (ELO_PER_LOGIT / PRIOR_ELO) ** 2
    return Z_95 * ELO_PER_LOGIT / math.sqrt(information)
