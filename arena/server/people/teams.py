"""Forming teams. A team is the members and the bots that carry its name, so it has no row."""

from collections.abc import Sequence

from arena.competitions.ownership import give_to, is_staff, team_key
from arena.enums import EVERYWHERE, LIVE_STATES, PLAYING, Kind, State
from arena.errors import ArenaError, Duplicate, Forbidden, NotFound, OverLimit
from arena.presenters.text import counted
from arena.server.access.callers import Caller
from arena.server.access.calls import answers
from arena.server.access.directory import Directory
from arena.server.access.finding import each_readable
from arena.server.access.names import (
    TakenNames,
    check_not_official,
    checked_team_name,
    member_name,
    quoted,
)
from arena.server.entries.entrants import Entrants
from arena.server.entries.frozen_teams import check_not_frozen
from arena.server.people.changing import changing_people
from arena.server.store import Store
from arena.server.store.transactions import transaction
from arena.v1.people_pb2 import Team
from arena.v1.things_pb2 import Competition, Member


@answers("People.ListTeams")
def list_teams(store: Store, caller: Caller) -> list[Team]:
    caller.as_member()
    people = Directory(store)
    names = {member.team for member in people.members if member.team and not member.removed}
    return [_describe(people, name) for name in sorted(names, key=str.casefold)]


@answers("People.GetTeam", name="team")
def show(store: Store, caller: Caller, name: str) -> Team:
    """With no name, the caller's own team, which may be a team of one."""
    own, people = caller.as_member(), Directory(store)
    if name or own.team:
        return _describe(people, _find(people, name or own.team))
    return Team(name=own.name, members=[own.name], bots=sorted(b.name for b in people.bots_of(own)))


@answers("People.CreateTeam", name="team")
@transaction
def create(store: Store, caller: Caller, name: str, members: Sequence[str]) -> Team:
    """A student founds it and invites `members`. Staff put `members` straight in, however many."""
    own, name = caller.as_member(), checked_team_name(name)
    with changing_people(store) as people:
        if clash := TakenNames(people.members).clash(name):
            raise Duplicate(f"{clash} Choose another name.")
        forget_invitations(people, name)
        if caller.is_staff:
            for member in _named(people, caller, members):
                move(store, people, member, name)
        else:
            check_not_official(name, store.announcements.about().title)
            founder = _teamless(people.find(own.key, caller))
            others = {people.find(each, caller).key for each in members} - {own.key}
            _check_room(store, people, name, 1 + max(len(others), 1))
            move(store, people, founder, name)
            _invite(store, people, caller, name, sorted(others))
    return _describe(people, name)


@answers("People.InviteToTeam")
@transaction
def invite(store: Store, caller: Caller, members: Sequence[str]) -> Team:
    own = caller.as_member()
    with changing_people(store) as people:
        if not (name := people.find(own.key, caller).team):
            raise ArenaError("You are in no team yet. Make one with `arena team create NAME`.")
        if not members:
            raise ArenaError("Name the members to invite.")
        _invite(store, people, caller, name, members)
    return _describe(people, name)


@answers("People.JoinTeam", name="team")
@transaction
def join(store: Store, caller: Caller, name: str, members: Sequence[str]) -> Team:
    """A student accepts an invitation. Staff put `members` in."""
    own = caller.as_staff() if members else caller.as_member()
    with changing_people(store) as people:
        team = _find(people, name)
        if caller.is_staff:
            joining = _named(people, caller, members)
        else:
            joining = [_teamless(people.find(own.key, caller))]
            if team not in joining[0].invited_to:
                raise Forbidden(
                    f"Someone in {team} must invite you first, with `arena team invite`."
                )
            _check_room(store, people, team, 1)
            check_not_barred(store, [*joining, *people.teammates(Member(team=team))])
        for member in joining:
            move(store, people, member, team)
    return _describe(people, team)


@answers("People.DeclineInvitation", name="team")
@transaction
def decline(store: Store, caller: Caller, name: str) -> Team:
    """Returns the caller's own team."""
    own, name = caller.as_member(), member_name(name)
    with changing_people(store) as people:
        member = people.find(own.key, caller)
        if name.casefold() not in map(str.casefold, member.invited_to):
            raise NotFound(f"You have no invitation from {quoted(name)}.")
        _forget_invitation(member, name)
    return show(store, caller, "")


def open_invitations(people: Directory) -> dict[str, list[str]]:
    """By Member.key, the teams that have invited them and still have a member."""
    existing = {member.team for member in people.members if not member.removed}
    return {m.key: [team for team in m.invited_to if team in existing] for m in people.members}


def own_invitations(store: Store, caller: Caller) -> list[str]:
    own = caller.as_member()
    return open_invitations(Directory(store))[own.key] if own.invited_to else []


@transaction
def leave(store: Store, caller: Caller, members: Sequence[str]) -> Team:
    """A student leaves their team, or staff take `members` out. Returns what is left of it."""
    caller.as_member()
    with changing_people(store) as people:
        for member in leavers(people, caller, members):
            name = member.team
            move(store, people, member, "")
    return _describe(people, name)


def leavers(people: Directory, caller: Caller, members: Sequence[str]) -> list[Member]:
    own = caller.as_staff() if members else caller.as_member()
    found = {member.key: member for member in _named(people, caller, members or [own.key])}
    if alone := next((member.name for member in found.values() if not member.team), ""):
        raise ArenaError(f"{alone} is in no team.")
    return list(found.values())


def forget_invitations(people: Directory, name: str) -> None:
    """For a new team, which an earlier team of that name may have invited people to."""
    for member in people.members:
        if member.invited_to:
            _forget_invitation(member, name)


def move(store: Store, people: Directory, member: Member, team: str) -> None:
    """Into `team`, or with none out on their own. Bots stay with a team that has anyone left.

    Otherwise they go with the member.
    """
    if team == member.team:
        return
    if team and (is_staff(member) or member.removed):
        why = "has been removed" if member.removed else "is staff, and teams are for students"
        raise ArenaError(f"{member.name} {why}.")
    touched = people.teammates(member) + (people.teammates(Member(team=team)) if team else [])
    check_not_frozen(store, [each.key for each in touched])
    bots = people.bots_of(member)
    others = [other for other in people.teammates(member) if other is not member]
    staying = [other for other in others if not other.removed]
    for other in others if not staying else ():
        other.team = ""
    member.team = team
    _forget_invitation(member, team)
    for bot in bots:
        if not staying:
            give_to(member, bot)
        elif bot.owner_key == member.key:
            give_to(staying[0], bot)


def losses(store: Store, caller: Caller, members: Sequence[str]) -> list[str]:
    """In sentences, for those whom `leave` would take out. There may be none."""
    caller.as_member()
    people, found = Directory(store), []
    for member in leavers(people, caller, members):
        name, team, bots = member.team, team_key(member), [b.name for b in people.bots_of(member)]
        move(store, people, member, "")  # in this copy alone
        if bots and not people.bots_of(member):
            who = member.name if members else "You"
            found.append(
                f"{who} would lose every bot of {name}, whoever uploaded it: "
                f"{', '.join(sorted(bots))}."
            )
            found += _entries_lost(store, who, team, bots)
    return found


def check_not_barred(store: Store, members: Sequence[Member]) -> None:
    """Before students form a team, in which a barred one could come back through another's bot."""
    live = {EVERYWHERE, *(c.name for c in store.competitions.all() if c.state in LIVE_STATES)}
    if any(live.intersection(member.barred_from) for member in members):
        raise Forbidden("Only the staff can make this change to the team. Ask them to.")


def _invite(
    store: Store, people: Directory, caller: Caller, team: str, members: Sequence[str]
) -> None:
    for member in (people.find(name, caller) for name in members):
        if member.team == team:
            raise ArenaError(f"{member.name} is in {team} already.")
        if is_staff(member):
            raise ArenaError(f"{member.name} is staff, and teams are for students.")
        _check_room(store, people, team, 1)
        _forget_invitation(member, team)
        member.invited_to.append(team)


def _forget_invitation(member: Member, team: str) -> None:
    member.invited_to[:] = [
        name for name in member.invited_to if name.casefold() != team.casefold()
    ]


def _named(people: Directory, caller: Caller, members: Sequence[str]) -> list[Member]:
    if not members:
        raise ArenaError(
            "Staff cannot be in a team themselves, so name the students whom you mean."
        )
    return [people.find(name, caller) for name in members]


def _teamless(member: Member) -> Member:
    if member.team:
        raise ArenaError(f"You are in {member.team}. Leave it first, with `arena team leave`.")
    return member


def _check_room(store: Store, people: Directory, team: str, more: int) -> None:
    size = store.people.policy().team_size
    if size == 1:
        raise Forbidden("The organiser has set the team size to 1, so students work alone.")
    if len(_describe(people, team).members) + more > size:
        raise OverLimit(f"A team may have {counted(size, 'member')} at most.")


def _find(people: Directory, name: str) -> str:
    wanted = team_key(Member(team=member_name(name)))
    for member in people.members:
        if member.team and not member.removed and team_key(member) == wanted:
            return member.team
    raise NotFound(f"There is no team called {quoted(name)}.")


def _describe(people: Directory, name: str) -> Team:
    present = [member for member in people.members if not member.removed]
    return Team(
        name=name,
        members=[member.name for member in present if member.team == name],
        invited=[member.name for member in present if name in member.invited_to],
        bots=sorted(bot.name for bot in people.bots if bot.team == name),
    )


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
