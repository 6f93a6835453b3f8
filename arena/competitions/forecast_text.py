"""A running tournament's expected end in words, for the terminal and for the site."""

from arena.v1.things_pb2 import Forecast

_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60))


def forecast_in_words(forecast: Forecast) -> str:
    subject = f"{forecast.competition} should end"
    left = _roughly(forecast.seconds)
    words = f"{subject} in about {left}."
    if forecast.may_grow:
        words = f"{subject} in about {left}, or later if more games are needed."
    if slowest := [f"{each.bot} ({each.share:.0%})" for each in forecast.slowest]:
        words += f" The bots that take most of that time are: {', '.join(slowest)}."
    return words


def _roughly(seconds: float) -> str:
    """
    >>> [_roughly(seconds) for seconds in (0.2, 100, 500, 9000, 400_000)]
    ['2 seconds', '100 seconds', '8 minutes', '2.5 hours', '4.6 days']
    """
    for unit, size in _UNITS:
        if seconds >= 2 * size:
            return f"{round(seconds / size, 0 if unit == 'minute' else 1):g} {unit}s"
    return f"{max(round(seconds), 2)} seconds"
