"""An attempt at a match, from its claim to its last game. A worker can touch only its own."""

from google.protobuf.empty_pb2 import Empty

from arena.enums import BotKind, PartKind
from arena.errors import ArenaError
from arena.server.access.calls import answers
from arena.server.access.finding import find_bot, find_competition
from arena.server.access.workers import Worker
from arena.server.competitions.benching import begin_showing
from arena.server.entries.games_at_once import games_at_once
from arena.server.scheduling.challenges import CHALLENGES
from arena.server.scheduling.snapshot import PlayerInfo
from arena.server.store import Store, wakeups
from arena.server.store.challenges import terms_of
from arena.server.store.matches import Replaced, Signal
from arena.v1.desk_pb2 import (
    AssignedBot,
    Assignment,
    AttemptId,
    Attempts,
    ClaimRequest,
    EntryStates,
    FinishedGames,
    Recorded,
    SeatOffer,
    Signals,
)
from arena.v1.runtimes_pb2 import RuntimeChange, RuntimeSettings
from arena.v1.storage_pb2 import OfferedSeat
from arena.v1.things_pb2 import Competition, Match

_TERMS_OF_PLAY = "name", "kind", "rules", "clock", "luck_model", "walkover_seconds", "most_games"
_FACTS_OF_PLAY = "id", "competition", "players", "games"  # and not that an entry was late


def terms(store: Store, match: Match) -> Competition:
    challenge = store.challenges.get(match.id) if match.competition == CHALLENGES else None
    return terms_of(challenge) if challenge else find_competition(store, match.competition)


def held(store: Store, worker: Worker, attempt: AttemptId) -> Match | None:
    """The match, if this is its latest attempt and that is this worker's."""
    return store.matches.held_by(worker.id, [(attempt.match, attempt.number)])[0]


@answers("Desk.Claim")
def claim(store: Store, worker: Worker, asked: ClaimRequest) -> Assignment:
    match = store.matches.get(asked.match)
    if match is None or not store.receipts.allow_play():
        return Assignment()
    bots = [find_bot(store, player.name) for player in match.players]
    remote = {bot.name for bot in bots if bot.kind == BotKind.REMOTE}
    uploads = [index for index, bot in enumerate(bots) if bot.kind == BotKind.UPLOAD]
    # A referee's key opens any match there, so an invited worker is given none.
    parts = [] if worker.is_invited else store.live.parts()
    referees = [live for live in parts if live.part.kind == PartKind.REFEREE]
    if (uploads and not asked.has_sandbox) or (remote if worker.is_invited else not referees):
        return Assignment()

    competition = terms(store, match)
    assigned = [AssignedBot(kind=b.kind, created_at=b.created_at.ToNanoseconds()) for b in bots]
    players = {
        index: PlayerInfo(bots[index].name, match.players[index].version) for index in uploads
    }
    at_once = games_at_once(store, match.competition, competition, players.values())
    for index, upload in players.items():
        assigned[index].built.MergeFrom(store.bots.files_of(*upload).built)
        assigned[index].games_at_once = at_once.get(upload, 0)
    runtimes = _runtimes(store, worker) if uploads else None

    if (number := store.matches.claim(match, remote, worker.id)) is None:
        return Assignment()
    unplayed = store.matches.unplayed(match)
    for own, bot, player in zip(assigned, bots, match.players, strict=True):
        own.showing = begin_showing(store, competition, bot, player.version, len(unplayed))
    of_play = {name: getattr(competition, name) for name in _TERMS_OF_PLAY}
    return Assignment(
        attempt=AttemptId(match=match.id, number=number),
        match=Match(**{name: getattr(match, name) for name in _FACTS_OF_PLAY}),
        terms=Competition(created_at=competition.created_at, **of_play),
        bots=assigned,
        unplayed=unplayed,
        runtimes=runtimes,
        referees=referees,
    )


def _runtimes(store: Store, worker: Worker) -> RuntimeSettings:
    """A bot has the same image and limits on every machine, whatever that machine's settings."""
    settings = store.runtimes.settings()
    rows = store.runtimes.reported().runtimes if worker.is_invited else ()
    own = [RuntimeChange(name=row.name, settings=row.settings) for row in rows if row.settings]
    return RuntimeSettings(changes=[*own, *settings.changes], packages=settings.packages)


@answers("Desk.Renew")
def renew(store: Store, worker: Worker, asked: Attempts) -> Signals:
    """An attempt that has been replaced is told to stop."""
    wanted = [(attempt.match, attempt.number) for attempt in asked.attempts]
    matches = store.matches.held_by(worker.id, wanted)
    own = [attempt for attempt, match in zip(wanted, matches, strict=True) if match]
    told = dict(zip(own, store.matches.renew(own), strict=True))
    return Signals(signals=[told.get(attempt, Signal.STOP) or "" for attempt in wanted])


@answers("Desk.GetEntryStates")
def entry_states(store: Store, worker: Worker, attempt: AttemptId) -> EntryStates:
    if (match := held(store, worker, attempt)) is None:
        return EntryStates(states=["", ""])
    entries = store.competitions.entries(match.competition)
    found = (entries.get(player.name) for player in match.players)
    return EntryStates(states=[entry.state if entry else "" for entry in found])


@answers("Desk.OfferSeat")
def offer_seat(store: Store, worker: Worker, offer: SeatOffer) -> Empty:
    """An invited worker has no remote bot's match, and may not send one to any address."""
    if not worker.is_invited and (match := held(store, worker, offer.attempt)):
        seat = OfferedSeat(player=match.players[offer.player], seat=offer.seat)
        store.live.offer_seat(match, offer.player, seat)
        store.wakeups.send(wakeups.SEATS)
    return Empty()


@answers("Desk.Record")
def record(store: Store, worker: Worker, finished: FinishedGames) -> Recorded:
    if (match := held(store, worker, finished.attempt)) is None:
        return Recorded(replaced=True)
    if any(game.number >= match.games for game in finished.games):
        raise ArenaError(f"Match {match.id} has only {match.games} games.")
    try:
        store.matches.record(match, finished.attempt.number, finished.games)
    except Replaced:
        return Recorded(replaced=True)
    return Recorded()
