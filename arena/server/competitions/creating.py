"""Making a tournament or a ladder. The steps are in the order in which they are taken."""

from collections.abc import Sequence

from arena.competitions import schemes, swiss
from arena.competitions.ownership import student_team_key, team_name
from arena.enums import BotKind, Kind, State
from arena.errors import ArenaError, Duplicate, OverLimit
from arena.presenters.text import counted
from arena.server.access.callers import Caller
from arena.server.access.calls import answers
from arena.server.access.finding import find_bot, find_competition
from arena.server.access.limits import MOST_ENTRANTS
from arena.server.competitions import terms
from arena.server.competitions.applying import apply
from arena.server.competitions.closing import check_closing_time
from arena.server.competitions.entering import ineligibility, rivals
from arena.server.competitions.extensions import check_in_future
from arena.server.competitions.qualifying import best_of
from arena.server.entries.snapshots import competition_info, read_now, read_snapshot, with_choices
from arena.server.entries.upkeep import carried_over, keep_out, new_entry, usual_house_bots
from arena.server.entries.ways_to_submit import why_no_uploads
from arena.server.results.estimates import estimate
from arena.server.scheduling.deadline import (
    MATCHES_PER_TOURNAMENT,
    entrants_of,
    opening_matches,
    trials_in_time,
    waiting_for,
)
from arena.server.scheduling.formats import format_of
from arena.server.scheduling.planner import plan_competition
from arena.server.store import Store, wakeups
from arena.server.store.transactions import transaction
from arena.v1.arena_pb2 import Created, Creation, Estimate
from arena.v1.storage_pb2 import TournamentTeams
from arena.v1.things_pb2 import Bot, Competition, Entry, Qualifying


@answers("Admin.Create")
def create(store: Store, caller: Caller, creation: Creation) -> Created:
    if creation.competition.kind == Kind.TOURNAMENT:
        return create_tournament(store, caller, creation)
    if creation.competition.kind == Kind.LADDER and not creation.dry_run:
        return create_ladder(store, caller, creation)
    raise ArenaError(
        "The kind must be tournament or ladder, and only a tournament can have a dry run."
    )


def create_ladder(store: Store, caller: Caller, creation: Creation) -> Created:
    caller.as_admin()
    ladder = terms.checked(creation.competition, Kind.LADDER)
    check_closing_time(store, ladder)
    ladder.state = State.RUNNING
    store.time.stamp(ladder.created_at)
    store.time.stamp(ladder.started_at)
    names = {bot.name for bot in _named(store, ladder, creation.bots)}
    if not creation.without_house_bots:
        names |= usual_house_bots(store)
    _store(store, ladder, [new_entry(ladder, name) for name in names])
    return Created(competition=ladder)


def create_tournament(store: Store, caller: Caller, creation: Creation) -> Created:
    caller.as_admin()
    tournament = terms.checked(creation.competition, Kind.TOURNAMENT, creation.points)
    tournament.state = State.OPEN
    store.time.stamp(tournament.created_at)
    _check_name_is_free(store, tournament)
    if tournament.HasField("deadline"):
        check_in_future(store, tournament.deadline)
    find_opponents(store, tournament)
    entries = choose_entries(store, tournament, creation)
    estimated = check_size(store, tournament, entries)
    if not creation.dry_run:
        _store(store, tournament, entries, carried_over(store, tournament))
        tournament = _begin_if_due(store, tournament)
    return Created(competition=tournament, estimate=estimated)


def _check_name_is_free(store: Store, competition: Competition) -> None:
    if taken := store.competitions.get(competition.name):
        raise Duplicate(f"There is a {taken.kind} called {taken.name} already.")


def find_opponents(store: Store, tournament: Competition) -> None:
    """The rules on who may enter do not bind them. Their names get the arena's letter case."""
    anywhere = Competition(kind=Kind.TOURNAMENT)
    tournament.against[:] = [bot.name for bot in _named(store, anywhere, tournament.against)]
    for mark in schemes.beat_marks(tournament.scheme):
        [reference] = _named(store, anywhere, [mark.beat])
        if student_team_key(reference):
            raise ArenaError(
                f"{reference.name} is a student's bot, so its team could change what passes. Name "
                "a house bot or a staff bot."
            )
        mark.beat = reference.name
    schemes.follow_scheme(tournament)


def choose_entries(store: Store, tournament: Competition, creation: Creation) -> list[Entry]:
    """It also sets the fields that follow from who is entered."""
    source = _source(store, creation)
    tournament.everyone = not creation.bots and not source
    # Otherwise every scratch bot would be entered, and would be one more try at passing.
    tournament.one_per_member |= tournament.graded and tournament.everyone
    bots = _named(store, tournament, creation.bots)
    house = keep_remote_bots_out(store, tournament, bots)
    if source:
        wanted = Qualifying(source=source.name, top=creation.top)
        wanted.with_house_bots = not creation.competition.uploads_only
        if source.kind == Kind.LADDER and tournament.HasField("deadline"):
            tournament.qualifying.CopyFrom(wanted)
        else:
            bots = best_of(store, tournament, wanted, bots) + bots
    if format_of(tournament).in_rounds:
        tournament.seeds.extend(bot.name for bot in bots)
        tournament.seeded_from = source.name if source else ""
    return [new_entry(tournament, bot.name) for bot in bots] + house


def _source(store: Store, creation: Creation) -> Competition | None:
    """The ladder or the finished tournament whose best bots are to be entered."""
    if creation.from_ladder and creation.from_tournament:
        raise ArenaError("Take the entrants from a ladder or from a tournament, not from both.")
    if creation.from_ladder:
        return find_competition(store, creation.from_ladder, Kind.LADDER)
    if not creation.from_tournament:
        return None
    source = find_competition(store, creation.from_tournament, Kind.TOURNAMENT)
    if source.state != State.FINISHED:
        raise ArenaError(
            f"{source.name} is {source.state}. Only a finished tournament can give its best bots "
            "to another."
        )
    if source.hidden:
        raise ArenaError(
            f"The results of {source.name} are hidden, and a list of its best bots would give "
            "them away. Reveal them first, or name the bots yourself."
        )
    if source.graded and not source.published:
        raise ArenaError(
            f"{source.name} is graded, and a list of its best bots would give its ranking away. "
            f"Run `arena tournament publish {source.name}` first, or name the bots yourself."
        )
    return source


def _named(store: Store, competition: Competition, names: Sequence[str]) -> list[Bot]:
    if len(names) > MOST_ENTRANTS:
        raise OverLimit(f"A {competition.kind} has at most {MOST_ENTRANTS} bots.")
    bots: dict[str, Bot] = {}
    for bot in (find_bot(store, name) for name in names):
        if bot.name in bots:
            raise ArenaError(f"{bot.name} is named twice.")
        if reason := ineligibility(competition, bot):
            raise ArenaError(reason)
        if rival := next(iter(rivals(competition, bot, list(bots.values()))), None):
            raise ArenaError(
                f"{rival.name} and {bot.name} both belong to {team_name(bot)}, and a team may "
                "have only one entry. Name one of them."
            )
        bots[bot.name] = bot
    return list(bots.values())


def keep_remote_bots_out(store: Store, tournament: Competition, named: list[Bot]) -> list[Entry]:
    """Where that is the default. Returns the entries that keep the house bots in."""
    has_asked = tournament.uploads_only or tournament.allow_remote
    if has_asked or not (tournament.graded or tournament.hidden):
        return []
    rule = f"A {'graded' if tournament.graded else 'hidden'} tournament takes only uploads"
    advice = "To let remote bots play, add --allow-remote, or tick that box on the site."
    if remote := next((bot.name for bot in named if bot.kind == BotKind.REMOTE), ""):
        raise ArenaError(f"{rule}, and {remote} is remote. {advice}")
    if not named and (why := why_no_uploads(store)):
        raise ArenaError(f"{rule}, and this arena can run none. {why} {advice}")
    return keep_out(store, tournament)


def check_size(store: Store, tournament: Competition, entries: Sequence[Entry]) -> Estimate:
    """Refuse one that would have too few bots or too many matches, if it began now."""
    if is_final := tournament.HasField("qualifying"):
        so_far = store.bots.get_many(entry.bot for entry in entries)
        leaders = best_of(store, tournament, tournament.qualifying, so_far)
        entries = [*entries, *(new_entry(tournament, bot.name) for bot in leaders)]
    snapshot = with_choices(store, read_snapshot(store, [], read_now(store)))
    draft, style = competition_info(tournament, entries), format_of(tournament)
    entrants = entrants_of(draft, snapshot)
    pair = style.likely_matches or style.first_matches
    matches = opening_matches(draft, entrants, snapshot, pair)
    if len(matches) > MATCHES_PER_TOURNAMENT:
        raise OverLimit(f"A tournament has at most {MATCHES_PER_TOURNAMENT} matches.")
    if not draft.deadline:
        named = {*draft.entries, *draft.opponents}
        if unready := next((e for e in entrants if e.bot in named and not e.version), None):
            raise ArenaError(f"{unready.bot} has no version that has passed its trial.")
        if tournament.graded and (trials := trials_in_time(draft, snapshot)):
            raise ArenaError(
                f"{waiting_for(trials[0])} An assignment that begins at once would be graded "
                "without it. Try again when the trial has ended, or give a deadline."
            )
    if is_final and tournament.qualifying.top == 1 and len(entries) < 2 and not draft.opponents:
        raise ArenaError("A tournament needs at least two bots.")
    if not (is_final or (tournament.everyone and draft.deadline)):  # or else more bots may come
        if len(entrants) < 2 if draft.deadline else not matches:
            raise ArenaError("A tournament needs at least two bots.")
        if tournament.swiss_rounds > (most := swiss.most_rounds(len(entrants))):
            raise ArenaError(
                f"{len(entrants)} bots have all met each other after {counted(most, 'round')}, "
                f"so they cannot play {tournament.swiss_rounds}."
            )
    return estimate(store, snapshot, tournament, matches)


@transaction
def _store(
    store: Store, competition: Competition, entries: Sequence[Entry], chosen: Sequence[str] = ()
) -> None:
    """`chosen` has the bots that count as their teams' choices from the start."""
    _check_name_is_free(store, competition)
    for bot in store.bots.get_many(entry.bot for entry in entries):
        if bot.disqualified:  # since it was chosen
            raise ArenaError(f"{bot.name} has been disqualified.")
    store.competitions.put(competition.name, competition)
    for entry in entries:
        store.competitions.put_entry(entry)
    if chosen:
        store.competitions.teams.put(competition.name, TournamentTeams(joined=chosen))


def _begin_if_due(store: Store, tournament: Competition) -> Competition:
    """As the scheduler would a moment later, so that the answer can show it running."""
    now = read_now(store)
    snapshot = read_snapshot(store, [tournament], now)
    for action in plan_competition(snapshot.competitions[0], snapshot, now).actions:
        apply(store, action)
    store.wakeups.send(wakeups.PLAN)
    return find_competition(store, tournament.name)
