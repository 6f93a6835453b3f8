"""Giving everyone or one team a later deadline in a tournament, and taking that back.

Once a team's extension has ended, scheduling/extensions.py plans its entry.
"""

from collections.abc import Sequence

from google.protobuf.timestamp_pb2 import Timestamp

from arena.competitions.ownership import is_staff
from arena.competitions.tournament_teams import (
    end_extension,
    extensions,
    name_of_team,
    team_of_bot,
    team_of_member,
)
from arena.enums import Kind, RulingAction, State
from arena.errors import ArenaError
from arena.server.access.callers import Caller
from arena.server.access.calls import answers
from arena.server.access.directory import Directory
from arena.server.access.finding import find_competition
from arena.server.access.ruling_record import cannot_undo, record_ruling
from arena.server.competitions import late_work
from arena.server.competitions.closing import is_within_reach, reopen
from arena.server.competitions.extension_checks import check_of_use
from arena.server.entries.frozen_teams import entered_as_of, stored_teams, teams_of, usual_deadline
from arena.server.scheduling.formats import format_of
from arena.server.store import Store
from arena.server.store.transactions import transaction
from arena.v1.grading_pb2 import Extension
from arena.v1.storage_pb2 import Before, TournamentTeams
from arena.v1.things_pb2 import Competition, Ruling


@answers("Admin.Extend", name="competition.name")
@transaction
def extend(
    store: Store, caller: Caller, name: str, deadline: Timestamp, reason: str, public: bool = False
) -> Competition:
    """For everyone."""
    admin = caller.as_admin()
    tournament = find_competition(store, name, Kind.TOURNAMENT)
    if tournament.state != State.OPEN:
        ways = "create a new tournament with a later deadline"
        if tournament.state != State.CANCELLED and not format_of(tournament).in_rounds:
            ways = f"give one team an extension, or {ways}"
        raise ArenaError(
            f"{tournament.name} is {tournament.state}, so its deadline can no longer be moved. "
            f"You can {ways}."
        )
    check_in_future(store, deadline)
    old, new = tournament.deadline.ToJsonString(), deadline.ToJsonString()
    if deadline.ToNanoseconds() <= tournament.deadline.ToNanoseconds():
        raise ArenaError(f"A deadline can only move later, and this one is {old}.")
    before = Before(competition=tournament)
    tournament.deadline.CopyFrom(deadline)
    store.competitions.put(name, tournament)
    ruling = Ruling(
        action=RulingAction.EXTEND, competition=tournament.name, reason=reason, public=public
    )
    ruling.detail = f"the deadline moved from {old} to {new}"
    record_ruling(store, admin, ruling, before=before)
    return tournament


@answers("Grading.GiveExtension", name="tournament", student="member")
@transaction
def extend_for(
    store: Store,
    caller: Caller,
    name: str,
    student: str,
    deadline: Timestamp,
    reason: str,
    public: bool = False,
) -> Extension:
    """It replaces any extension that the team has. One that has passed accepts a late upload."""
    staff = caller.as_staff()
    tournament, people = find_competition(store, name, Kind.TOURNAMENT), Directory(store)
    member = people.find(student, caller)
    if is_staff(member):
        raise ArenaError(f"{member.name} is staff, and extensions are for students.")
    if tournament.state == State.CANCELLED:
        raise ArenaError(f"{tournament.name} is cancelled, so it takes no late entry.")
    if format_of(tournament).in_rounds:
        raise ArenaError(
            f"{tournament.name} is played round by round, so one team cannot enter later than "
            "the others. Until it begins, an admin can move its deadline for everyone."
        )
    usual = usual_deadline(tournament)
    if not is_within_reach(store, deadline, after=usual.ToNanoseconds()):
        raise ArenaError(
            f"An extension must end after the deadline of {tournament.name}, which is "
            f"{usual.ToJsonString()}, and within thirty years."
        )
    teams, stored = teams_of(store, tournament), stored_teams(store, tournament)
    team, team_name = team_of_member(teams, member.key), name_of_team(teams, member)
    notes = check_of_use(store, tournament, member, deadline.ToNanoseconds())
    before = Before(extended=member.key, extensions=teams.extensions)
    end_extension(teams, team)
    teams.extensions[member.key].CopyFrom(deadline)
    stored.ClearField("extensions")
    stored.extensions.MergeFrom(teams.extensions)

    ruling = Ruling(
        action=RulingAction.EXTEND, competition=tournament.name, reason=reason, public=public
    )
    ruling.detail = f"the deadline of {team_name} moved to {deadline.ToJsonString()}"
    # Giving it again must not make a second ruling, which would have to be undone as well.
    last = _rulings_on(store, tournament, teams, team)[-1:]
    has_same_reason = any(store.rulings.details_of(old).reason == reason for old in last)
    if before.extensions.get(member.key) != deadline or not has_same_reason:
        _put(store, tournament, stored)
        record_ruling(store, staff, ruling, [member], before)
    else:
        notes.insert(0, "The team had that extension already, so nothing has changed.")
    entries = store.competitions.entries(tournament.name).all()
    entered = store.bots.get_many(entry.bot for entry in entries)
    return Extension(
        competition=tournament,
        team=team_name,
        members=[
            other.name
            for other in people.members
            if team_of_member(teams, other.key) == team and not other.removed
        ],
        deadline=deadline,
        notes=notes,
        needs_entry=not tournament.everyone
        and all(team_of_bot(teams, bot) != team for bot in entered),
    )


def take_back(store: Store, ruling: Ruling) -> None:
    """Put back the deadline that this ruling moved."""
    tournament = find_competition(store, ruling.competition)
    before = store.rulings.details_of(ruling).before
    if not before.extended and tournament.state != State.OPEN:
        why = f"{tournament.name} is {tournament.state}, and its deadline can no longer be moved"
        raise cannot_undo(ruling, why)
    teams = teams_of(store, tournament)
    team = before.extended and team_of_member(teams, before.extended)
    if (last := _rulings_on(store, tournament, teams, team)[-1]).id != ruling.id:
        raise cannot_undo(ruling, f"ruling {last.id} has extended it again. Undo that first")
    if not team:
        tournament.deadline.CopyFrom(before.competition.deadline)
        store.competitions.put(tournament.name, tournament)
        return
    stored = stored_teams(store, tournament)
    # One that is there only to bring in late work ends when the last one did.
    if stored.extensions.get(before.extended) in (None, stored.ended_extensions.get(team)):
        raise cannot_undo(
            ruling,
            "the extension has ended, and what the team entered has taken the place of its "
            "earlier entry and that entry's games",
        )
    del stored.extensions[before.extended]
    for member_key, until in before.extensions.items():
        if team_of_member(teams, member_key) == team:
            stored.extensions[member_key].CopyFrom(until)
    usual = usual_deadline(tournament).ToNanoseconds()
    if stored.frozen and team not in extensions(stored, usual):
        pinned = [e.bot for e in store.competitions.entries(tournament.name).all() if e.version]
        # Play began without this team, so it is entered now, as it stood at the deadline.
        if all(team_of_bot(stored, bot) != team for bot in store.bots.get_many(pinned)):
            as_of = entered_as_of(tournament, stored, team)
            stored.extensions[before.extended].FromNanoseconds(as_of)
    _put(store, tournament, stored)
    late_work.notice(store, tournament)


@transaction
def postpone(store: Store, name: str, deadline: int, bots: Sequence[str]) -> None:
    """The arena has kept these bots from the start, so each team gets a nanosecond's extension.

    It then plays everyone once its trials have ended, with what it had at the deadline, and until
    then the tournament does not end. Nothing happens if the tournament's deadline has changed.
    """
    tournament = find_competition(store, name)
    if tournament.deadline.ToNanoseconds() != deadline or tournament.state == State.CANCELLED:
        return
    teams, stored = teams_of(store, tournament), stored_teams(store, tournament)
    for bot in store.bots.get_many(bots):
        if (team := team_of_bot(teams, bot)) and team not in extensions(teams, deadline):
            until = entered_as_of(tournament, stored, team)
            stored.extensions[bot.owner_key].FromNanoseconds(until)
    _put(store, tournament, stored)


def catch_up(store: Store, bot: str, arrived: int) -> None:
    """For an upload that met a deadline, in an API that stalled for so long that it seemed dead."""
    for tournament in store.competitions.all():
        deadline = tournament.deadline.ToNanoseconds()
        if arrived <= deadline and tournament.state != State.OPEN:
            entered = tournament.everyone or store.competitions.entries(tournament.name).get(bot)
            if entered and not format_of(tournament).in_rounds:
                postpone(store, tournament.name, deadline, [bot])


def check_in_future(store: Store, deadline: Timestamp) -> None:
    if not is_within_reach(store, deadline):
        raise ArenaError("The deadline must be in the future, and within thirty years.")


def _put(store: Store, tournament: Competition, teams: TournamentTeams) -> None:
    store.competitions.teams.put(tournament.name, teams)
    reopen(store, tournament)


def _rulings_on(
    store: Store, tournament: Competition, teams: TournamentTeams, team: str
) -> list[Ruling]:
    """Those that moved this team's deadline and still stand. With no team, everyone's."""
    return [
        ruling
        for ruling in store.rulings.oldest_first()
        if (ruling.action, ruling.competition) == (RulingAction.EXTEND, tournament.name)
        if not ruling.undone_by
        for member_key in [store.rulings.details_of(ruling).before.extended]
        if team == (member_key and team_of_member(teams, member_key))
    ]
