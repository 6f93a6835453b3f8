"""A competition's results, as far as the caller may see them."""

from arena.analysis.luck import MODEL_VERSIONS
from arena.competitions.schemes import is_ranked
from arena.competitions.tournament_teams import name_of_bots_team, owner_of_bot
from arena.enums import LIVE_STATES, EntryState, Kind, RulingAction, State, TournamentFormat
from arena.server.access.callers import Caller
from arena.server.entries.entrants import Entrants
from arena.server.entries.frozen_teams import stored_teams
from arena.server.results.estimates import forecast
from arena.server.results.ranking import ranking
from arena.server.results.visibility import Visibility
from arena.server.results.waiting import general_hold_ups, hold_ups
from arena.server.store import Store
from arena.v1.things_pb2 import Entry, History, Results


def results(store: Store, caller: Caller, name: str, kind: str = "") -> Results:
    visibility = Visibility(store, caller)
    competition = visibility.competition(name, kind)
    found = ranking(store, competition)
    found.competition.CopyFrom(competition)
    found.rulings.extend(visibility.rulings(competition.name))
    if competition.HasField("started_at"):
        ended = competition.ended_at.ToNanoseconds() or store.time.nanoseconds()
        found.seconds = round((ended - competition.started_at.ToNanoseconds()) / 1e9, 3)
    if competition.state in LIVE_STATES and competition.kind == Kind.TOURNAMENT:
        shown = hold_ups if visibility.shows_hold_ups(competition) else general_hold_ups
        found.waiting.extend(shown(store, competition))
    if expected := forecast(store, visibility, competition):
        found.forecast.CopyFrom(expected)
    if competition.state == State.OPEN:
        entries = Entrants(store, competition).entries()
        found.ClearField("unranked")
        found.unranked.extend(Entry(competition=competition.name, **e._asdict()) for e in entries)
    found.luck_model_missing = competition.luck_model not in ("", *MODEL_VERSIONS)
    found.winner = _winner(found)
    _name_teams(store, found)
    _note_reasons(found)
    return visibility.results(found)


def leaders(store: Store, caller: Caller, ladder: str, most: int) -> list[tuple[int, str]]:
    """The rank and the name of each of its first bots."""
    found = Visibility(store, caller).competition(ladder, Kind.LADDER)
    return [(row.rank, row.bot) for row in ranking(store, found).standings[:most]]


def games_in(store: Store, caller: Caller, name: str) -> int:
    return store.tallies.totals(Visibility(store, caller).competition(name).name).games


def rating_history(
    store: Store, caller: Caller, ladder: str, bots: list[str]
) -> dict[str, History]:
    table = store.competitions.history(Visibility(store, caller).competition(ladder).name)
    return {bot: history for bot in bots if (history := table.get(bot))}


def _winner(found: Results) -> str:
    if found.competition.state not in (State.FINISHED, State.CLOSED):
        return ""
    if not is_ranked(found.competition):
        return ""
    if found.competition.format == TournamentFormat.KNOCKOUT:
        return found.rounds[-1].pairings[0].winner
    first = [row for row in found.standings if row.rank == 1]
    return first[0].bot if len(first) == 1 and (first[0].games or first[0].match_points) else ""


def _name_teams(store: Store, found: Results) -> None:
    """As the competition has them. Names change, so they are not saved with rows."""
    bots = {bot.name: bot for bot in store.bots.get_many(row.bot for row in found.standings)}
    teams = stored_teams(store, found.competition)
    members = store.people.members.found({owner_of_bot(teams, bot) for bot in bots.values()})
    for row in found.standings:
        row.team = name_of_bots_team(teams, bots[row.bot], members)
        owner = members.get(owner_of_bot(teams, bots[row.bot]))
        if owner and not found.competition.graded:  # where the staff need the roster's names
            row.affiliation = owner.affiliation
            row.display_name = owner.display_name if row.team == owner.name else ""


def _note_reasons(found: Results) -> None:
    """A disqualification's reason is kept with its ruling, and not with the entry."""
    reasons = {
        bot: ruling.reason
        for ruling in found.rulings
        if ruling.action == RulingAction.DISQUALIFY and not ruling.undone_by
        for bot in ruling.bots
    }
    for entry in found.unranked:
        if entry.state == EntryState.DISQUALIFIED:
            entry.note = entry.note or reasons.get(entry.bot, "")
