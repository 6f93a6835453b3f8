"""Giving one team a later deadline in a tournament. scheduling/extensions.py enters it."""

from google.protobuf.timestamp_pb2 import Timestamp

from arena.competitions.ownership import is_staff
from arena.competitions.tournament_teams import (
    end_extension,
    name_of_team,
    team_of_bot,
    team_of_member,
)
from arena.enums import Kind, State
from arena.errors import ArenaError
from arena.server.service.access import Caller
from arena.server.service.competitions import find_competition, reopen
from arena.server.service.directory import Directory
from arena.server.service.ruling_record import record_ruling
from arena.server.service.snapshots import format_of
from arena.server.service.tournament_teams import stored_teams, teams_of
from arena.server.store import Store
from arena.server.store.connection import Redis
from arena.server.store.table import atomically
from arena.v1.grading_pb2 import Extension
from arena.v1.storage_pb2 import Before
from arena.v1.things_pb2 import Ruling

_FURTHEST = 10**18  # nanoseconds, which is about thirty years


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

    def write(batch: Redis) -> Extension:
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
        usual = tournament.deadline if tournament.HasField("deadline") else tournament.created_at
        if (
            not usual.ToNanoseconds()
            < deadline.ToNanoseconds()
            < store.time.nanoseconds() + _FURTHEST
        ):
            raise ArenaError(
                f"An extension must end after the deadline of {tournament.name}, which is "
                f"{usual.ToJsonString()}, and within thirty years."
            )
        teams, stored = teams_of(store, tournament), stored_teams(store, tournament)
        team, team_name = team_of_member(teams, member.key), name_of_team(teams, member)
        before = Before(extended=member.key, extensions=teams.extensions)
        end_extension(teams, team)
        teams.extensions[member.key].CopyFrom(deadline)
        stored.ClearField("extensions")
        stored.extensions.MergeFrom(teams.extensions)

        ruling = Ruling(action="extend", competition=tournament.name, reason=reason, public=public)
        ruling.detail = f"the deadline of {team_name} moved to {deadline.ToJsonString()}"
        # Giving it again must not make a second ruling, which would have to be undone as well.
        if before.extensions.get(member.key) != deadline or not _is_recorded(store, ruling):
            store.competitions.teams.put(tournament.name, stored, batch)
            reopen(store, tournament, batch)
            record_ruling(store, staff, ruling, batch, [member], before)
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
            needs_entry=not tournament.everyone
            and all(team_of_bot(teams, bot) != team for bot in entered),
        )

    tables = store.competitions, store.competitions.teams, store.people.members
    return atomically(store.redis, write, *(table.name for table in tables))


def _is_recorded(store: Store, ruling: Ruling) -> bool:
    return any(
        (old.competition, old.detail) == (ruling.competition, ruling.detail)
        and store.rulings.details_of(old).reason == ruling.reason
        for old in store.rulings.all()
    )
