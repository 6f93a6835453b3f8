"""What students would lose by leaving their teams, to tell them before they do."""

from collections.abc import Iterator, Sequence

from arena.competitions.ownership import team_key
from arena.enums import PLAYING, Kind, State
from arena.server.service import teams
from arena.server.service.access import Caller
from arena.server.service.directory import Directory
from arena.server.service.entrants import Entrants
from arena.server.store import Store


def losses(store: Store, caller: Caller, members: Sequence[str]) -> list[str]:
    """In sentences, for those whom `teams.leave` would take out. There may be none."""
    caller.as_member()
    people, found = Directory(store), []
    for member in teams.leavers(people, caller, members):
        name, team, bots = member.team, team_key(member), [b.name for b in people.bots_of(member)]
        teams.move(store, people, member, "")  # in this copy alone
        if bots and not people.bots_of(member):
            who = member.name if members else "You"
            found.append(
                f"{who} would lose every bot of {name}, whoever uploaded it: "
                f"{', '.join(sorted(bots))}."
            )
            found += _entries_lost(store, who, team, bots)
    return found


def _entries_lost(store: Store, who: str, team: str, bots: list[str]) -> Iterator[str]:
    for place in sorted(store.competitions.all(), key=lambda place: place.name):
        if place.state == State.OPEN and (counts := Entrants(store, place).of_team(team).counts):
            yield (
                f"{who} would have no entry in {place.name}, where {counts[0].bot} counts now. "
                "Only a new bot, submitted before the deadline, could count in its place."
            )
        elif (place.kind, place.state) == (Kind.LADDER, State.RUNNING):
            entries = store.competitions.entries(place.name).get_many(bots)
            if any(entry.state in PLAYING for entry in entries):
                yield f"{who} would have no place on {place.name}."
