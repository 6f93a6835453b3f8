"""Late work in words: the rule, and what it has cost a student."""

from math import ceil

from arena.presenters.text import Text, counted, joined, when
from arena.v1.grading_pb2 import Grade, Lateness
from arena.v1.schemes_pb2 import Late

_UNITS = {"day": 86_400, "hour": 3600, "minute": 60, "second": 1}


def rule(late: Late) -> str:
    accepted = f"Late work is accepted for {span(late.allowed_seconds)} after the deadline"
    if not late.penalty:
        return f"{accepted}, with no penalty."
    period = span(late.every_seconds)
    period = period[2:] if period[2:] in _UNITS and period[0] == "1" else f"period of {period}"
    free = f" Each student has {counted(late.free_days, 'free day')} for the whole term."
    return (
        f"{accepted}, and loses {_percent(late.penalty)} of its points for each {period} begun."
        f"{free * bool(late.free_days)}"
    )


def cost(lateness: Lateness) -> str:
    """
    >>> cost(Lateness(seconds=90_000, periods=1, free_days_used=1, penalty=0.1))
    'The entry was 1 day and 1 hour late, which uses 1 free day and costs 10% of its points.'
    """
    costs = f"{_percent(lateness.penalty)} of its points" if lateness.penalty else "no points"
    used = lateness.free_days_used
    free = f"uses {counted(used, 'free day')} and " if used else ""
    return f"The entry was {span(lateness.seconds)} late, which {free}costs {costs}."


def may_change(grade: Grade) -> Text:
    """It is empty if no late work can change the grade."""
    if not grade.HasField("may_change_until"):
        return joined()
    until = when(grade.may_change_until)
    return joined("This grade can still change if the team hands in late work by ", until, ".")


def span(seconds: float) -> str:
    """Its two largest units.

    >>> span(0.2), span(3 * 86_400), span(86_405)
    ('1 second', '3 days', '1 day and 5 seconds')
    """
    left, parts = ceil(seconds), []
    for unit, length in _UNITS.items():
        whole, left = divmod(left, length)
        parts += [counted(whole, unit)] if whole else []
    return " and ".join(parts[:2])


def _percent(part: float) -> str:
    return f"{round(100 * part, 2):g}%"
