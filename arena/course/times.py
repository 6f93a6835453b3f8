"""Deadlines as people type them and read them."""

import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from arena.errors import ArenaError

HOW_TO_WRITE = (
    "a date and time such as 2027-05-01T23:59, which is in your time zone unless you add Z, an "
    "offset or a zone such as Europe/Berlin, or a time from now such as 90s, 30m, 2h or 7d."
)

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days"}
_SPAN = re.compile(r"\+?([0-9]{1,6}) ?([smhd])", re.IGNORECASE | re.ASCII)
_WITH_A_ZONE = re.compile(r"(.{10,40}\d) +(UTC|[A-Za-z]+/[\w/+-]+)")
# Python would read the offset in 2027-05-01+02:00 as two in the morning.
_DAY_ALONE = re.compile(r".{,10}|\d{4}-\d\d-\d\d[+-].*")
# And it would read 23.59 as half a second past eleven, and 18-15 as six o'clock with an offset.
_WITHOUT_COLONS = re.compile(r"[\dW-]{8,10}\D\d\d(-|(:?\d\d)?[.,]).*")


def read_time(text: str, zone: str = "", now: datetime | None = None) -> datetime:
    """The moment that `text` names, in UTC.

    A time with no offset is in the zone that follows it, an IANA name such as Europe/Berlin, or
    else in `zone`, or else in this machine's. It is refused if the clocks there skip it, or pass it
    twice.
    """
    text = text.strip()
    if named := _WITH_A_ZONE.fullmatch(text):
        text, zone = named.groups()
    if span := _SPAN.fullmatch(text):
        later = (now or datetime.now(UTC)) + timedelta(**{_UNITS[span[2].lower()]: int(span[1])})
        return later.astimezone(UTC).replace(microsecond=0)
    try:
        typed = datetime.fromisoformat(text.upper())
        if _DAY_ALONE.fullmatch(text):
            raise ArenaError(
                f"{text} could mean that day's start or its end. Add a time of day, as in T23:59."
            )
        if _WITHOUT_COLONS.fullmatch(text):
            raise ArenaError(f"Write the time of day in {text} with colons, as in 23:59.")
        if named and typed.tzinfo:
            raise ArenaError(f"{text} has an offset already, so leave out either that or the zone.")
        return typed.astimezone(UTC) if typed.tzinfo else _from_local(typed, text, zone)
    except (ValueError, OverflowError, OSError):
        raise ArenaError(f"{text[:60]!r} is not a time. Write {HOW_TO_WRITE}") from None


def takes_local_zone(text: str) -> bool:
    """Whether the meaning of a text that `read_time` accepts depends on this machine's zone."""
    text = text.strip()
    if _SPAN.fullmatch(text) or _WITH_A_ZONE.fullmatch(text):
        return False
    return datetime.fromisoformat(text.upper()).tzinfo is None


def write_time(moment: datetime, zone: str = "") -> str:
    """A moment in `zone`, or else in this machine's, as 'Sat 1 May 2027, 23:59 CEST (UTC+02:00)'.

    The offset is there because names are not unique: CST is used in Chicago and in Shanghai.
    """
    local = moment.astimezone(_zone(zone))
    clock = f"{local:%H:%M:%S}".removesuffix(":00")
    name, offset = local.tzname() or "", f"UTC{_offset(local)}"
    if name != "UTC":
        name = f"{name} ({offset})" if name[:1].isalpha() else offset
    return f"{local:%a} {local.day} {local:%b %Y}, {clock} {name}"


def _from_local(typed: datetime, text: str, zone: str) -> datetime:
    place = _zone(zone)
    # `fold` picks the offset from before a change of the clocks, or from after it (PEP 495).
    before, after = (
        datetime.fromtimestamp(typed.replace(tzinfo=place, fold=fold).timestamp(), UTC)
        for fold in (0, 1)
    )
    where = zone or "your time zone"
    if before > after:
        raise ArenaError(
            f"{text} does not exist in {where}, because the clocks go forward past it. Choose an "
            "earlier or a later time."
        )
    if before < after:
        first, second = (_offset(moment.astimezone(place)) for moment in (before, after))
        raise ArenaError(
            f"{text} happens twice in {where}, because the clocks go back. Write {text}{first} "
            f"for the first time, or {text}{second} for the second."
        )
    return before


def _zone(name: str) -> ZoneInfo | None:
    try:
        return ZoneInfo(name) if name else None
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ArenaError(
            f"{name[:60]!r} is not a time zone. Use a name such as Europe/Berlin."
        ) from None


def _offset(moment: datetime) -> str:
    digits = f"{moment:%z}"
    return f"{digits[:3]}:{digits[3:5]}"
