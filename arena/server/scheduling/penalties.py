"""What follows for a bot that did not come to its match, or that keeps forfeiting."""

from collections.abc import Sequence
from typing import NamedTuple

from arena.enums import BotKind
from arena.server.scheduling.actions import Action, CountAbsence
from arena.server.scheduling.snapshot import BotInfo, Now, Snapshot


class Attendance(NamedTuple):
    """How one bot did in one attempt at a match."""

    bot: BotInfo
    games: int
    forfeits: Sequence[str]
    absence: str = ""  # such as "failed to start"
    seconds: float = 0.0  # for which that absence kept the match waiting
    match: int = 0
    cut_off: bool = False  # it was in the lobby, and never reached the referee


def is_excused(absent: Attendance, snapshot: Snapshot) -> bool:
    """Part of the arena is down, or the bot may not have been told of its seat."""
    untold = absent.bot.kind == BotKind.REMOTE and snapshot.lobby_open_for < absent.seconds
    return untold or bool(snapshot.missing_parts)


def absences(tournament: str, attendance: Attendance, now: Now) -> list[Action]:
    """The time counts towards a walkover."""
    if not attendance.absence or attendance.cut_off:
        return []
    since = now.clock - attendance.seconds
    return [CountAbsence(tournament, [attendance.bot.name], since, now.clock)]


def failure(attendance: Attendance) -> str | None:
    """How it failed in the attempt, or "" if it did not. None if the attempt shows neither."""
    if attendance.cut_off or not (attendance.games or attendance.absence):
        return None
    mostly_forfeited = 2 * len(attendance.forfeits) >= attendance.games
    return attendance.absence or (attendance.forfeits[-1] if mostly_forfeited else "")
