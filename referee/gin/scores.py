"""The score sheets of a game: one, or three in Hollywood."""

from typing import NamedTuple

from referee.gin.rules import Rules


class Sheet(NamedTuple):
    """A Sheet is one score sheet of a game."""

    points: tuple[int, int] = (0, 0)
    """Seat 0 and seat 1 have these points. Once the sheet is closed, they include its bonuses."""
    hands_won: tuple[int, int] = (0, 0)
    """Seat 0 and seat 1 have won this many of the hands on this sheet."""
    closed: bool = False
    """A sheet is closed once a player has reached the target on it."""


def write_hand(
    rules: Rules, sheets: tuple[Sheet, ...], winner: int, points: int
) -> tuple[Sheet, ...]:
    """A won hand goes on each open sheet its winner has started, and on the first they have not."""
    written = []
    may_start = True
    for sheet in sheets:
        started = sheet.hands_won[winner] > 0
        if not sheet.closed and (started or may_start):
            may_start = may_start and started
            sheet = _write(rules, sheet, winner, points)
        written.append(sheet)
    return tuple(written)


def totals(sheets: tuple[Sheet, ...]) -> tuple[int, int]:
    return sum([s.points[0] for s in sheets]), sum([s.points[1] for s in sheets])


def leader(sheets: tuple[Sheet, ...]) -> int | None:
    """The seat that leads on more sheets."""
    lead = sum((s.points[1] > s.points[0]) - (s.points[1] < s.points[0]) for s in sheets)
    return int(lead > 0) if lead else None


def _write(rules: Rules, sheet: Sheet, winner: int, won: int) -> Sheet:
    points, hands = list(sheet.points), list(sheet.hands_won)
    points[winner] += won
    hands[winner] += 1
    closed = points[winner] >= rules.target
    if closed:
        shutout = 0 if hands[1 - winner] else rules.shutout_bonus
        points[winner] += rules.game_bonus + rules.box_bonus * hands[winner] + shutout
    return Sheet((points[0], points[1]), (hands[0], hands[1]), closed)
