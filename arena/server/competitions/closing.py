"""Ending a competition, and opening it again."""

from google.protobuf.timestamp_pb2 import Timestamp

from arena.enums import LIVE_STATES, Kind, RulingAction, State
from arena.errors import ArenaError
from arena.server.access.callers import Caller
from arena.server.access.calls import answers
from arena.server.access.finding import find_competition
from arena.server.access.ruling_record import record_ruling
from arena.server.entries.frozen_teams import teams_of
from arena.server.scheduling.snapshot import nanoseconds
from arena.server.store import Store
from arena.server.store.transactions import transaction
from arena.v1.storage_pb2 import Before
from arena.v1.things_pb2 import Competition, Ruling

_FURTHEST = 10**18  # nanoseconds, which is about thirty years


@answers("Admin.Close", name="competition.name", kind="competition.kind")
@transaction
def close(
    store: Store, caller: Caller, name: str, kind: str, reason: str, public: bool = False
) -> Competition:
    """The scheduler then lets open games finish, and drops the rest."""
    admin = caller.as_admin()
    competition = check_live(find_competition(store, name, kind))
    unfinished = store.matches.unfinished(competition.name)
    before = Before(competition=competition, matches=unfinished)
    _end(store, competition)
    ruling = Ruling(
        action=RulingAction.CANCEL, competition=competition.name, reason=reason, public=public
    )
    ruling.detail = f"{competition.name} was {competition.state}"
    record_ruling(store, admin, ruling, before=before)
    return competition


@answers("Admin.SetClosingTime", name="competition.name", at="deadline")
@transaction
def set_closing_time(store: Store, caller: Caller, name: str, at: Timestamp) -> Competition:
    """With no time, the ladder plays until it is closed by hand."""
    caller.as_admin()
    ladder = check_live(find_competition(store, name, Kind.LADDER))
    ladder.ClearField("closes_at")
    if at != Timestamp():
        ladder.closes_at.CopyFrom(at)
        check_closing_time(store, ladder)
    store.competitions.put(name, ladder)
    return ladder


def check_closing_time(store: Store, ladder: Competition) -> None:
    if ladder.HasField("closes_at") and not is_within_reach(store, ladder.closes_at):
        raise ArenaError("A closing time must be in the future, and within thirty years.")


def is_within_reach(store: Store, at: Timestamp, after: int = 0) -> bool:
    """Whether a time from a request is `after` this one, or else after now, but not by decades.

    Its own methods fail until that is known, since a request can hold any two numbers.
    """
    now = store.time.nanoseconds()
    return 0 <= at.nanos < 10**9 and (after or now) < nanoseconds(at) < now + _FURTHEST


@transaction
def close_if_due(store: Store, name: str) -> None:
    ladder = find_competition(store, name, Kind.LADDER)
    is_due = 0 < ladder.closes_at.ToNanoseconds() <= store.time.nanoseconds()
    if is_due and ladder.state == State.RUNNING:
        _end(store, ladder)


def _end(store: Store, competition: Competition) -> None:
    competition.state = State.CLOSED if competition.kind == Kind.LADDER else State.CANCELLED
    store.time.stamp(competition.ended_at)
    competition.ClearField("closes_at")  # or undoing this could only close it again
    store.competitions.put(competition.name, competition)
    if competition.kind == Kind.LADDER:  # a tournament has done this as it began
        store.competitions.teams.put(competition.name, teams_of(store, competition))


def reopen(store: Store, tournament: Competition) -> None:
    """It has more to do. The new round also makes the scheduler drop any plan that it has made."""
    tournament.round += 1
    if tournament.state == State.FINISHED:
        tournament.state = State.RUNNING
        tournament.ClearField("ended_at")
    store.competitions.put(tournament.name, tournament)


def check_live(competition: Competition) -> Competition:
    if competition.state not in LIVE_STATES:
        raise ArenaError(f"{competition.name} is {competition.state} already.")
    return competition
