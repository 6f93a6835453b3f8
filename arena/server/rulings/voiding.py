"""Voiding a match, or all of one worker's, and counting them again.

A void match plays no more. Its games stay in the store and in backups, but count nowhere.
"""

from collections.abc import Iterable, Mapping, Sequence

from arena.enums import Kind, RulingAction, State
from arena.errors import ArenaError, NotFound
from arena.presenters.text import counted
from arena.server.access.callers import Caller
from arena.server.access.calls import answers
from arena.server.access.finding import find_competition
from arena.server.access.names import quoted
from arena.server.access.ruling_record import cannot_undo, record_ruling, required_reason
from arena.server.competitions.closing import reopen
from arena.server.rulings.resuming import resume_matches
from arena.server.scheduling.challenges import CHALLENGES
from arena.server.store import Store
from arena.server.store.bots import player_id
from arena.server.store.games import Query
from arena.server.store.matches import match_info
from arena.server.store.transactions import transaction
from arena.v1.storage_pb2 import Before
from arena.v1.things_pb2 import Competition, Match, Member, Ruling


@answers("Admin.Void", match_id="match", competition="competition.name")
def void(
    store: Store,
    caller: Caller,
    match_id: int,
    worker: str,
    competition: str,
    reason: str,
    public: bool = False,
) -> Ruling:
    caller.as_admin()
    if worker and not match_id:
        return void_worker(store, caller, worker, competition, reason, public)
    if worker or competition or not match_id:
        raise ArenaError("Name either a match or a worker. A competition goes only with a worker.")
    return void_match(store, caller, match_id, reason, public)


def void_match(
    store: Store, caller: Caller, match_id: int, reason: str, public: bool = False
) -> Ruling:
    admin = caller.as_admin()
    found = store.games.whole_match(match_id)
    if found is None:
        raise NotFound(
            f"There is no match {match_id}. A match's number is the first part of a game's id, so "
            "game 12-3 is in match 12."
        )
    match = found.match
    if match.competition == CHALLENGES:
        raise ArenaError(
            f"Match {match.id} is a challenge. A challenge counts in no standings, so it need not "
            "be voided."
        )
    with store.tallies.frozen(match.competition):
        return _void_match(store, admin, match, reason, public)


def void_worker(
    store: Store, caller: Caller, worker: str, competition: str, reason: str, public: bool = False
) -> Ruling:
    """Every match in which it played a game, in one competition or in all, ended or not."""
    admin = caller.as_admin()
    only = find_competition(store, competition).name if competition else ""
    ruling = Ruling(action=RulingAction.VOID, competition=only, worker=worker.strip())
    ruling.reason, ruling.public = required_reason(reason), public
    if not ruling.worker:  # which is the name of the worker of a walkover
        raise ArenaError("Give the name of a worker.")
    found = {}
    for place in sorted(store.competitions.all(), key=lambda place: place.name):
        if only in ("", place.name) and (own := store.games.played_by(ruling.worker, place.name)):
            if place.state == State.DAMAGED:
                ruling.unchanged.add(competition=place.name, why="It is damaged.")
            else:
                found[place.name] = own
    with store.tallies.frozen(*found):
        return _void_worker(store, admin, ruling, found)


def count_again(store: Store, ruling: Ruling, later_voidings: Sequence[Ruling]) -> list[str]:
    """In the transaction that undoes the ruling. Returns the competitions that it changed."""
    before = store.rulings.details_of(ruling).before
    matches = [_in_full(store, ruling, kept) for kept in before.matches]
    if store.games.voided().intersection(replay.id for replay in before.replays):
        raise cannot_undo(
            ruling, "a match that was played again has been voided since, or its bot replaced"
        )
    # Each undoing drops a verdict's later games, so the latest voiding of them must go first.
    tested = _tested(matches) if before.last_match else set()
    for later in reversed(later_voidings):
        if tested & _tested(store.rulings.details_of(later).before.matches):
            why = f"ruling {later.id} has since voided more of those pass games. Undo that first"
            raise cannot_undo(ruling, why)
    names = sorted({match.competition for match in matches})
    for name in names:
        place, own = find_competition(store, name), [m for m in matches if m.competition == name]
        versions = {entry.bot: entry.version for entry in store.competitions.entries(name).all()}
        for player in (player for match in own for player in match.players):
            if place.kind == Kind.TOURNAMENT and versions.get(player.name) != player.version:
                raise cannot_undo(
                    ruling, f"a late entry has replaced that version of {player.name}"
                )
        replays = [replay for replay in before.replays if replay.competition == name]
        store.tallies.void(replays + _later_pass_matches(store, name, own, before.last_match))
        store.tallies.unvoid(own)
        store.competitions.forget_results(name)
        resume_matches(store, place, unvoided=own)
    return names


@transaction
def _void_match(store: Store, admin: Member, match: Match, reason: str, public: bool) -> Ruling:
    first, second = (player.name for player in match.players)
    if match.id in store.games.voided():
        raise ArenaError(f"Match {match.id} is void already.")
    place = find_competition(store, match.competition)
    games = counted(store.tallies.void([match]), "game")
    store.competitions.forget_results(place.name)
    # A verdict rests on a set number of games, and a round on every match, so it is replayed.
    if match.pass_games or match.round:
        reopen(store, place)
    ruling = Ruling(
        action=RulingAction.VOID,
        competition=match.competition,
        detail=f"match {match.id}, {first} against {second}, was voided with its {games}",
        reason=required_reason(reason),
        public=public,
        bots=[first, second],
    )
    bots = store.bots.get_many(ruling.bots)
    before = Before(matches=[match], last_match=store.matches.last_id())
    return record_ruling(store, admin, ruling, bots, before)


@transaction
def _void_worker(
    store: Store, admin: Member, asked: Ruling, found: Mapping[str, Sequence[Match]]
) -> Ruling:
    """The ruling's words name no bot and no worker, because every team in it reads them."""
    ruling, before, voided, games = Ruling(), Before(), store.games.voided(), 0
    ruling.CopyFrom(asked)
    for name, played in found.items():
        if matches := [match for match in played if match.id not in voided]:
            games += store.tallies.void(matches)
            store.competitions.forget_results(name)
            before.matches.extend(matches)
            before.replays.extend(_play_again(store, find_competition(store, name), matches))
            ruling.changed.append(name)
    if not (count := len(before.matches)):
        where = f" in {ruling.competition}" if ruling.competition else ""
        raise NotFound(
            f"No game that counts{where} was played by a worker called {quoted(ruling.worker)}. "
            "A game's page gives the staff its worker's name."
        )
    what = "1 match of one worker was" if count == 1 else f"{count:,} matches of one worker were"
    ruling.detail = f"{what} voided, with {counted(games, 'game')}"
    before.last_match = store.matches.last_id()
    bots = store.bots.get_many({p.name for match in before.matches for p in match.players})
    return record_ruling(store, admin, ruling, bots, before)


def _play_again(store: Store, place: Competition, voided: Sequence[Match]) -> list[Match]:
    """Returns the new matches, which an undoing voids. A round's come from its planner instead."""
    if place.kind != Kind.TOURNAMENT:
        return []
    replays = store.matches.numbered([match_info(m) for m in voided if not m.round])
    if place.state != State.CANCELLED:  # or else they wait for that to be undone
        store.matches.add(replays)
    reopen(store, place)
    return replays


def _tested(matches: Iterable[Match]) -> set[tuple[str, ...]]:
    """The verdicts that these matches bear on."""
    tests = (match for match in matches if match.pass_games)
    return {(m.competition, *(player_id(p.name, p.version) for p in m.players)) for m in tests}


def _later_pass_matches(store: Store, name: str, voided: Sequence[Match], last: int) -> list[Match]:
    """Those that the planner has added since, to reach the verdicts without the `voided`."""
    if not (last and (tested := _tested(voided))):
        return []

    def is_later(match: Match) -> bool:
        return match.id > last and not tested.isdisjoint(_tested([match]))

    queued = list(filter(is_later, store.matches.unfinished(name)))
    played = [each.match for each in store.games.stream(Query(allows=is_later), [name])]
    later = {match.id: match for match in queued + played}
    return [later[number] for number in sorted(later.keys() - store.games.voided())]


def _in_full(store: Store, ruling: Ruling, kept: Match) -> Match:
    if kept.players:
        return kept
    if found := store.games.whole_match(kept.id):
        return found.match
    raise cannot_undo(ruling, "its match is no longer stored")
