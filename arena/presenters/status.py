"""What an arena is doing, and when its tournaments should end."""

from collections.abc import Iterator

from arena.enums import PartKind
from arena.presenters.text import counted, joined, when, with_times
from arena.v1.arena_pb2 import Status
from arena.v1.things_pb2 import Forecast, Part

_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60))
_MOST_LINES = 30


def in_a_terminal(status: Status) -> Iterator[str]:
    yield from map(with_times, status.problems or ["All is well."])
    yield from map(forecast, status.forecasts)
    yield f"{store(status)} Games played: {status.games_played:,}."
    yield f"Remote bots online: {status.bots_online}. Uploads on trial: {status.pending_uploads}."
    yield last_backup(status)
    for heading, lines in lists(status).items():
        if lines:
            yield "\n  ".join([f"\n{heading}", *lines])


def store(status: Status) -> str:
    used, limit = status.store_bytes / 1e6, status.store_limit_bytes / 1e6
    share = f" of {limit:,.0f} MB ({used / limit:.0%})" if limit else ""
    return f"The store uses {used:,.1f} MB{share}."


def last_backup(status: Status) -> str:
    if not status.HasField("last_backup"):
        return "The arena has made no daily backup."
    return joined("The last daily backup was made at ", when(status.last_backup), ".")


def lists(status: Status) -> dict[str, list[str]]:
    """By their headings."""
    return {
        "Parts": _cut(list(map(_part, status.parts))),
        "Running": _cut(
            [
                f"match {m.id} of {m.competition}: {' v. '.join(p.name for p in m.players)}"
                for m in status.running
            ]
        ),
        "Waiting": _cut([f"{w.matches:,} in {w.competition}: {w.reason}" for w in status.waiting]),
    }


def forecast(expected: Forecast) -> str:
    subject = f"{expected.competition} should end"
    left = roughly(expected.seconds)
    words = f"{subject} in about {left}."
    if expected.may_grow:
        words = f"{subject} in about {left}, or later if more games are needed."
    if slowest := [f"{each.bot} ({each.share:.0%})" for each in expected.slowest]:
        words += f" The bots that take most of that time are: {', '.join(slowest)}."
    return words


def roughly(seconds: float) -> str:
    """
    >>> [roughly(seconds) for seconds in (0.2, 100, 500, 9000, 400_000)]
    ['2 seconds', '100 seconds', '8 minutes', '2.5 hours', '4.6 days']
    """
    for unit, size in _UNITS:
        if seconds >= 2 * size:
            return f"{round(seconds / size, 0 if unit == 'minute' else 1):g} {unit}s"
    return f"{max(round(seconds), 2)} seconds"


def _cut(lines: list[str]) -> list[str]:
    more = len(lines) - _MOST_LINES
    return [*lines[:_MOST_LINES], f"and {more} more"] if more > 0 else lines


def _part(part: Part) -> str:
    if part.kind != PartKind.WORKER:
        return part.id
    sandbox = part.sandbox_problem or f"{part.free_cpus:g} CPUs free for uploads"
    most = counted(part.slots, "match")
    return f"{part.id}: playing {part.busy} of the {most} that it can; {sandbox}"
