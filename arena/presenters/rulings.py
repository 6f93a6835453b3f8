"""The record of the staff's decisions."""

from collections.abc import Iterator

from arena.enums import RulingAction
from arena.presenters.text import Text, joined, link, small, when, with_times
from arena.v1.things_pb2 import Ruling


def author(ruling: Ruling) -> str:
    return "the shared admin account" if ruling.by_shared_account else ruling.by


def in_one_line(ruling: Ruling, placed: bool = True) -> Text:
    """If `placed`, it names its competition, and leads to that one's page for the staff."""
    name, label = ruling.competition, "" if ruling.public else "private reason: "
    place = (", in ", link(name, f"/staff/competitions/{name}")) if placed and name else ()
    facts = f"Ruling {ruling.id}, ", when(ruling.at), f", by {author(ruling)}", *place
    return joined(
        small(joined(*facts, ": "), "reason"),
        with_times(ruling.detail),
        f" ({label}{ruling.reason})." if ruling.reason else ".",
        " This was later undone." if ruling.undone_by else "",
    )


def effects(ruling: Ruling) -> Iterator[str]:
    if ruling.worker:
        yield f"The worker is {ruling.worker}."
    if ruling.action == RulingAction.RETRY_TRIAL:
        yield f"If it passes, it counts in {', '.join(ruling.changed) or 'no tournament so far'}."
    elif ruling.changed or ruling.unchanged or ruling.action == RulingAction.DISQUALIFY:
        yield f"It changed {', '.join(ruling.changed) or 'no competition'}."
    for place in ruling.unchanged:
        yield f"It did not change {place.competition}. {place.why}"


def just_made(ruling: Ruling) -> Iterator[str]:
    yield with_times(f"On the record as ruling {ruling.id}: {ruling.detail}.")
    yield from effects(ruling)
    if ruling.reason and not ruling.public:
        yield "Only the staff and those whom it is about can read the reason."
