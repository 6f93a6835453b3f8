"""Entering a competition, and leaving it."""

from collections.abc import Sequence

from arena.competitions.ownership import student_team_key
from arena.competitions.tournament_teams import extensions, team_of_bot
from arena.enums import PLAYING, EntryState, Kind, RulingAction, State
from arena.errors import ArenaError, Forbidden, NotFound, OverLimit
from arena.server.access.arena_rules import check_accepted
from arena.server.access.callers import Caller
from arena.server.access.calls import answers
from arena.server.access.finding import find_bot, find_competition
from arena.server.access.limits import MOST_ENTRANTS
from arena.server.access.ruling_record import record_ruling
from arena.server.competitions.closing import check_live, reopen
from arena.server.entries.frozen_teams import stored_teams, teams_of
from arena.server.entries.snapshots import bot_info
from arena.server.entries.upkeep import new_entry, set_state, works
from arena.server.scheduling import deadline
from arena.server.scheduling.finals import awaits_qualifiers
from arena.server.store import Store
from arena.server.store.transactions import transaction
from arena.v1.storage_pb2 import Before
from arena.v1.things_pb2 import Bot, Competition, Entry, Ruling


def ineligibility(competition: Competition, bot: Bot) -> str | None:
    return deadline.ineligibility(competition, bot_info(bot))


def rivals(competition: Competition, bot: Bot, others: Sequence[Bot]) -> list[Bot]:
    """Those that cannot be in the competition together with `bot`."""
    if not competition.one_per_member:
        return []
    team = student_team_key(bot)
    return [o for o in others if team and student_team_key(o) == team and o.name != bot.name]


def working_rival(store: Store, ladder: Competition, bot: Bot) -> Bot | None:
    """The bot that has its team's one place on the ladder, unless that one has never worked."""
    return next(filter(works, _playing_rivals(store, ladder, bot)), None)


@answers("Arena.Join", name="competition.name", kind="competition.kind", bot_name="bot")
@transaction
def join(
    store: Store, caller: Caller, name: str, kind: str, bot_name: str, *, instead: bool = True
) -> Entry:
    """Where a team has one entry, it takes that place. Without `instead`, on a ladder, it takes
    only a place that no working bot has.
    """
    check_accepted(store, caller)
    bot = find_bot(store, bot_name)
    caller.as_owner(bot)
    competition = find_competition(store, name, kind)
    entries = store.competitions.entries(competition.name)
    _check_open_for_entries(store, competition, caller, bot)
    if reason := ineligibility(competition, bot):
        raise ArenaError(reason)
    if bot.only_drafts:
        raise ArenaError(f"{bot.name} has only drafts. Choose one with `arena promote` first.")
    others = {entry.bot: entry for entry in entries.all()}
    entry = others.get(bot.name) or new_entry(competition, bot.name)
    if entry.state == EntryState.DISQUALIFIED:
        raise ArenaError(f"{bot.name} has been disqualified from {competition.name}.")
    if len(others.keys() | {bot.name}) > MOST_ENTRANTS:
        raise OverLimit(f"A {competition.kind} has at most {MOST_ENTRANTS} bots.")
    if competition.kind == Kind.TOURNAMENT:
        return _choose(store, competition, entry)
    if not instead and (kept := working_rival(store, competition, bot)):
        raise ArenaError(
            f"A team has one entry, and yours is {kept.name}. To enter {bot.name} instead, "
            f"run `arena ladder join {competition.name} {bot.name}`."
        )
    for rival in _playing_rivals(store, competition, bot):
        note = deadline.replaced_by(bot.name)
        set_state(store, others[rival.name], EntryState.WITHDRAWN, note)
    set_state(store, entry, EntryState.ACTIVE, "")
    store.showings(competition.name, bot_info(bot).player).forget()
    return entry


@answers("Arena.Leave", name="competition.name", kind="competition.kind", bot_name="bot")
@transaction
def leave(store: Store, caller: Caller, name: str, kind: str, bot_name: str) -> Entry:
    """Leaving a tournament is on the record, and so is taking out another team's bot."""
    caller.as_member()
    bot = find_bot(store, bot_name)
    member = caller.as_owner(bot)
    competition = check_live(find_competition(store, name, kind))
    entry = store.competitions.entries(competition.name).get(bot.name)
    before = Before(entries=[entry or Entry(competition=competition.name, bot=bot.name)])
    may_come = competition.everyone or awaits_qualifiers(competition)
    if entry is None and may_come and competition.state == State.OPEN:
        entry = new_entry(competition, bot.name)
    if entry is None or entry.state not in PLAYING:
        raise NotFound(f"{bot.name} is not playing in {competition.name}.")
    set_state(store, entry, EntryState.WITHDRAWN, "")
    is_own = caller.is_teammate_of(bot)
    if competition.kind == Kind.TOURNAMENT or not is_own:
        ruling = Ruling(action=RulingAction.WITHDRAW, competition=competition.name, bots=[bot.name])
        ruling.detail = f"{bot.name} {'withdrew' if is_own else 'was withdrawn by the staff'}"
        record_ruling(store, member, ruling, [bot], before)
    return entry


def _choose(store: Store, tournament: Competition, entry: Entry) -> Entry:
    """It becomes its team's latest choice. The earlier ones stay, in case it never works."""
    teams = stored_teams(store, tournament)
    teams.joined[:] = [*(other for other in teams.joined if other != entry.bot), entry.bot]
    store.competitions.teams.put(tournament.name, teams)
    if tournament.state == State.RUNNING:
        reopen(store, tournament)
    if not entry.version:
        set_state(store, entry, EntryState.ACTIVE, "")
    elif entry.state == EntryState.WITHDRAWN:  # it has lost by walkover, so it must start afresh
        set_state(store, entry, EntryState.ABSENT, "it plays again when its extension ends")
    return entry


def _playing_rivals(store: Store, ladder: Competition, bot: Bot) -> list[Bot]:
    entries = store.competitions.entries(ladder.name).all() if ladder.one_per_member else []
    return rivals(ladder, bot, store.bots.get_many(e.bot for e in entries if e.state in PLAYING))


def _check_open_for_entries(
    store: Store, competition: Competition, caller: Caller, bot: Bot
) -> None:
    check_live(competition)
    if competition.kind == Kind.TOURNAMENT:
        teams, usual = teams_of(store, competition), competition.deadline.ToNanoseconds()
        extended = extensions(teams, usual).get(team_of_bot(teams, bot), 0)
        until = extended or (usual if competition.state == State.OPEN else 0)
        if until < store.time.nanoseconds():
            raise ArenaError(
                f"The deadline of {competition.name} has passed. Only the staff can give an "
                "extension."
            )
        if not (competition.everyone or caller.is_admin):
            raise Forbidden(
                f"Only an admin may enter a bot in {competition.name}, because its entrants are "
                "chosen by name or by rank."
            )
