"""Standings, worked out from the tallies."""

from arena.analysis.luck import MODEL_VERSION
from arena.competitions.ownership import team_name
from arena.competitions.standings import standings
from arena.competitions.tally import Results as Tallies
from arena.competitions.tournament_teams import name_of_team, team_of_bot, team_of_member
from arena.enums import LIVE_STATES, EntryState, State, TournamentFormat
from arena.server.scheduling.deadline import entrants_of
from arena.server.service.access import Caller
from arena.server.service.counting import counted_in
from arena.server.service.rounds import PlayedRounds
from arena.server.service.ruling_record import rulings_for
from arena.server.service.snapshots import (
    format_of,
    read_now,
    read_snapshot,
    with_choices,
)
from arena.server.service.tournament_teams import stored_teams
from arena.server.service.visibility import Visibility
from arena.server.service.waiting import hold_ups
from arena.server.store import Store
from arena.server.store.bots import bot_of, player_id
from arena.v1.storage_pb2 import SavedResults
from arena.v1.things_pb2 import Competition, Entry, History, Pair, Results, Standing

ANCHOR = "simple"
CROSS_TABLE_SIZE = 24
# Fitting more versions than this takes long enough that readers get the scheduler's latest fit.
_QUICK_FIELD = 40
_STALE_SECONDS = 30
_LAYOUT = 4  # raise it when a row gains a field


def results(store: Store, name: str, kind: str = "", caller: Caller | None = None) -> Results:
    """With no `caller`, it holds only what anyone may see."""
    competition = Visibility(store, caller or Caller()).competition(name, kind)
    found = ranking(store, competition)
    found.competition.CopyFrom(competition)
    found.rulings.extend(rulings_for(store, caller or Caller(), competition.name))
    if competition.HasField("started_at"):
        ended = competition.ended_at.ToNanoseconds() or store.time.nanoseconds()
        found.seconds = round((ended - competition.started_at.ToNanoseconds()) / 1e9, 3)
    if competition.state in LIVE_STATES and format_of(competition).fixed_entrants:
        found.waiting.extend(hold_ups(store, competition))
    if competition.state == State.OPEN:
        snapshot = with_choices(store, read_snapshot(store, [competition], read_now(store)))
        entrants = entrants_of(snapshot.competitions[0], snapshot)
        out = [entry for entry in found.unranked if entry.state != EntryState.ACTIVE]
        found.ClearField("unranked")
        found.unranked.extend(Entry(competition=competition.name, **e._asdict()) for e in entrants)
        found.unranked.extend(out)
    found.luck_model_missing = competition.luck_model not in ("", MODEL_VERSION)
    found.winner = _winner(found)
    _name_teams(store, found)
    _note_private_reasons(found)
    return found


def ranking(
    store: Store, competition: Competition, stale_seconds: float = _STALE_SECONDS
) -> Results:
    """The part of the results that follows from the tallies. It is exact once play has ended."""
    saved = store.competitions.saved_results(competition.name)
    if saved and saved.layout == _LAYOUT:
        versions = sum(row.version for row in saved.results.standings)
        large = versions > _QUICK_FIELD and competition.state == State.RUNNING
        recent = large and 0 <= store.time.seconds() - saved.saved_at < stale_seconds
        if recent or saved.revision == store.tallies.totals(competition.name).revision:
            return saved.results
    saved = _work_out(store, competition)
    store.competitions.save_results(competition.name, saved)
    return saved.results


def rating_history(
    store: Store, caller: Caller, ladder: str, bots: list[str]
) -> dict[str, History]:
    table = store.competitions.history(Visibility(store, caller).competition(ladder).name)
    return {bot: history for bot in bots if (history := table.get(bot))}


def _work_out(store: Store, competition: Competition) -> SavedResults:
    # Read first: if anything changes while we work, what we save is known to be out of date.
    revision = store.tallies.totals(competition.name).revision
    entries = sorted(store.competitions.entries(competition.name).all(), key=lambda e: e.bot)
    counted, ranked, unrated = counted_in(store, competition, entries, competition.graded)
    totals, tallies = store.tallies.read(competition.name, [entry.bot for entry in counted])
    players = {player_id(e.bot, e.version) for e in counted} | {own for own, _ in tallies}
    rows = standings(
        sorted(players),
        tallies,
        anchor=next((player_id(e.bot, e.version) for e in counted if e.bot == ANCHOR), None),
        order=format_of(competition).ranked_by,
        unrated=unrated,
        ranked=ranked.keys(),
        luck=competition.luck,
    )
    found = Results(games=totals.games, hands=totals.hands)
    for row in rows:
        entry = ranked[row.player]
        found.standings.append(
            Standing(
                bot=entry.bot,
                version=entry.version,
                state=entry.state,
                note=entry.note,
                **row.published(),
            )
        )
    if format_of(competition).in_rounds:
        played = PlayedRounds(store, competition)
        in_order = played.rank(found.standings)
        found = Results(games=found.games, hands=found.hands, standings=in_order)
        found.rounds.extend(played.published())
    fixed = [player_id(e.bot, e.version) for e in counted if e.bot in competition.against]
    shown = found.standings[: None if fixed else CROSS_TABLE_SIZE]
    leaders = [player_id(row.bot, row.version) for row in shown]
    found.pairs.extend(_pairs(leaders, fixed or leaders, tallies))
    found.unranked.extend(e for e in entries if player_id(e.bot, e.version) not in ranked)
    return SavedResults(
        results=found, revision=revision, saved_at=store.time.seconds(), layout=_LAYOUT
    )


def _winner(found: Results) -> str:
    if found.competition.state not in (State.FINISHED, State.CLOSED):
        return ""
    if found.competition.format == TournamentFormat.KNOCKOUT:
        return found.rounds[-1].pairings[0].winner
    first = [row for row in found.standings if row.rank == 1]
    return first[0].bot if len(first) == 1 and (first[0].games or first[0].match_points) else ""


def _name_teams(store: Store, found: Results) -> None:
    """As they were at a tournament's deadline. Names change, so they are not saved with rows."""
    bots = {bot.name: bot for bot in store.bots.get_many(row.bot for row in found.standings)}
    teams = stored_teams(store, found.competition)
    members = store.people.members.all() if teams.frozen else []
    then = {team_of_member(teams, member.key): name_of_team(teams, member) for member in members}
    for row in found.standings:
        row.team = then.get(team_of_bot(teams, bots[row.bot])) or team_name(bots[row.bot])


def _note_private_reasons(found: Results) -> None:
    """A stored entry has a disqualification's reason only if that is public."""
    reasons = {
        bot: ruling.reason
        for ruling in found.rulings
        if ruling.action == "disqualify" and not ruling.undone_by
        for bot in ruling.bots
    }
    for entry in found.unranked:
        if entry.state == EntryState.DISQUALIFIED:
            entry.note = entry.note or reasons.get(entry.bot, "")


def _pairs(players: list[str], opponents: list[str], tallies: Tallies) -> list[Pair]:
    return [
        Pair(
            bot=bot_of(own),
            opponent=bot_of(other),
            wins=tally.wins + tally.walkover_wins,
            losses=tally.losses + tally.walkover_losses,
            draws=tally.draws,
        )
        for own in players
        for other in opponents
        if (tally := tallies.get((own, other)))
    ]
