"""What students would lose by leaving their teams, to tell them before they do."""

from collections.abc import Sequence

from arena.competitions.ownership import team_key
from arena.enums import PLAYING, Kind, State
from arena.server.service import teams
from arena.server.service.access import Caller
from arena.server.service.damage import each_readable
from arena.server.service.directory import Directory
from arena.server.service.entrants import Entrants
from arena.server.store import Store
from arena.v1.things_pb2 import Competition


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


def _entries_lost(store: Store, who: str, team: str, bots: list[str]) -> list[str]:
    def lost(place: Competition) -> str:
        if place.state == State.OPEN and (counts := Entrants(store, place).of_team(team).counts):
            return (
                f"{who} would have no entry in {place.name}, where {counts[0].bot} counts now. "
                "Only a new bot, submitted before the deadline, could count in its place."
            )
        if (place.kind, place.state) == (Kind.LADDER, State.RUNNING):
            entries = store.competitions.entries(place.name).get_many(bots)
            if any(entry.state in PLAYING for entry in entries):
                return f"{who} would have no place on {place.name}."
        return ""

    places = sorted(store.competitions.all(), key=lambda place: place.name)
    return [sentence for _, sentence in each_readable(places, lost) if sentence]
