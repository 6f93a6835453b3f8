"""Queueing a tournament's matches again, once the rulings that stopped them have been undone."""

from collections.abc import Collection, Sequence

from arena.competitions.schemes import references
from arena.enums import BotKind, EntryState, Kind, State
from arena.server.competitions.closing import reopen
from arena.server.entries.frozen_teams import stored_teams
from arena.server.entries.snapshots import competition_info, with_teams
from arena.server.scheduling.formats import format_of
from arena.server.scheduling.late_work import matches_against_replaced, replaced
from arena.server.scheduling.snapshot import CompetitionInfo, EntryInfo
from arena.server.store import Store
from arena.server.store.bots import player_id
from arena.v1.things_pb2 import Competition, Entry, Match


def resume_matches(
    store: Store,
    place: Competition,
    restored: Sequence[Entry] = (),
    unvoided: Sequence[Match] = (),
) -> None:
    """`restored` and `unvoided` have just been put back. A ladder just plays new rounds."""
    if place.kind == Kind.LADDER or place.state not in (State.RUNNING, State.FINISHED):
        return
    info = competition_info(place, store.competitions.entries(place.name).all())
    info = with_teams(info, stored_teams(store, place), [])
    entrants = [e for e in sorted(info.entries.values()) if e.state != EntryState.DISQUALIFIED]
    players = {*(entry.player for entry in entrants), *replaced(info)}
    # A match can be stopped by one ruling and kept out by another, so all are looked at.
    stopped = {
        match.id: match
        for match in (*_stopped_by_rulings(store, place.name), *unvoided)
        if all((player.name, player.version) in players for player in match.players)
    }
    queued = {match.id: match for match in store.matches.unfinished(place.name)}
    resumed = [stopped[n] for n in sorted(stopped.keys() - queued.keys() - store.games.voided())]
    resumed = [match for match in resumed if store.matches.unplayed(match)]
    known = [*stopped.values(), *queued.values()]
    new = _never_made(store, info, entrants, {entry.bot for entry in restored}, known)
    store.matches.add(resumed + new)
    place.scheduled_games += sum(match.games for match in new)
    # A verdict may now need more games, and a bracket other matches.
    if resumed or new or references(place.scheme) or format_of(place).in_rounds:
        reopen(store, place)


def _stopped_by_rulings(store: Store, name: str) -> list[Match]:
    return [
        match
        for ruling in store.rulings.oldest_first()
        if name in (ruling.competition, *ruling.changed)
        for before in [store.rulings.details_of(ruling).before]
        for match in (*before.matches, *before.replays)
        if match.competition == name
    ]


def _never_made(
    store: Store,
    place: CompetitionInfo,
    entrants: Sequence[EntryInfo],
    restored: Collection[str],
    known: Sequence[Match],
) -> list[Match]:
    """The matches of the `restored` against those who entered late, while they were out."""
    if not restored or format_of(place.terms).in_rounds:
        return []
    pairs = (pair for bot in restored for pair in store.tallies.of_bot(place.name, bot))
    met = set(map(frozenset, pairs))
    ranked = (match for match in known if not match.pass_games)
    met |= {frozenset(player_id(p.name, p.version) for p in match.players) for match in ranked}
    every = format_of(place.terms).first_matches(place, entrants)
    players = [entry.player for entry in entrants if entry.version and not entry.opponent_only]
    former = store.bots.get_many(old.name for old in replaced(place))
    uploads = {bot.name for bot in former if bot.kind == BotKind.UPLOAD}
    missing = []
    for match in every + matches_against_replaced(place, [*players, *replaced(place)], uploads):
        pair = frozenset(player_id(*player) for player in match.players)
        if any(bot in restored for bot in match.bots) and not match.pass_games and pair not in met:
            missing.append(match)
            met.add(pair)
    return store.matches.numbered(missing)
