"""Standings, worked out from the tallies. results.py gives a caller their share of them."""

from arena.competitions.standings import standings
from arena.competitions.tally import Results as Tallies
from arena.enums import State
from arena.server.service.counting import counted_in
from arena.server.service.rounds import PlayedRounds
from arena.server.service.snapshots import (
    format_of,
)
from arena.server.store import Store
from arena.server.store.bots import bot_of, player_id
from arena.v1.storage_pb2 import SavedResults
from arena.v1.things_pb2 import Competition, Pair, Results, Standing

ANCHOR = "simple"
CROSS_TABLE_SIZE = 24
# Fitting more versions than this takes long enough that readers get the scheduler's latest fit.
_QUICK_FIELD = 40
_STALE_SECONDS = 30
_LAYOUT = 4  # raise it when a row gains a field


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
