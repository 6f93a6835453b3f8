"""Analyses of games: the requests, whose turn it is, and the results that are kept.

The scheduler offers the turn to one request. A worker claims it, and renews it while it works.
A request stays until it has a result or is given up, so if the turn lapses it is offered again.
"""

import gzip
import json
import secrets
from collections.abc import Sequence
from typing import NamedTuple

from arena.server.scheduling.snapshot import AnalysisInfo
from arena.server.store import keys
from arena.server.store.challenges import QUOTA_SECONDS
from arena.server.store.connection import Redis
from arena.server.store.people import digest
from arena.server.store.shared_time import SharedTime
from arena.server.store.table import MessageHash, atomically
from arena.v1.storage_pb2 import AnalysisNote, AnalysisRequest

MOST_KEPT = 5_000
MOST_BYTES_KEPT = 32 << 20
MOST_TRIES = 3
_TURN_SECONDS = 8


class Claim(NamedTuple):
    game: str
    replay: bytes  # JSON
    turn: bytes


class StoredAnalysis(NamedTuple):
    """All that is known of one game, at one instant."""

    requested: bool
    claimed: bool
    note: AnalysisNote
    document: bytes  # JSON, or empty


class Analyses:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._time = SharedTime(redis)
        self.requests = MessageHash(redis, keys.ANALYSIS_REQUESTS, AnalysisRequest)
        self.notes = MessageHash(redis, keys.ANALYSIS_NOTES, AnalysisNote)

    def of_game(self, game: str) -> StoredAnalysis:
        with self._redis.pipeline() as read:
            read.hexists(self.requests.name, game).hget(self.notes.name, game)
            requested, note, document = read.hget(keys.ANALYSES, game).execute()
        turn_of, holder = self._turn() if requested else ("", "")
        return StoredAnalysis(
            requested,
            turn_of == game and bool(holder),
            AnalysisNote.FromString(note or b""),
            gzip.decompress(document or b""),
        )

    def queue(self) -> tuple[AnalysisInfo, ...]:
        requests = self.requests.all()
        turn_of, _ = self._turn() if requests else ("", "")
        return tuple(AnalysisInfo(r.game, r.team, r.asked_at, r.game == turn_of) for r in requests)

    def add(self, request: AnalysisRequest, replay: bytes, batch: Redis) -> None:
        """The replay goes with it, because a worker cannot read the archive."""
        self.requests.put(request.game, request, batch)
        batch.hset(keys.ANALYSIS_REPLAYS, request.game, gzip.compress(replay))
        if request.charged_to:
            self._set_charge(request, self._time.seconds(), batch)

    def charged_lately(self, members: Sequence[str]) -> list[float]:
        """When these members asked for the analyses that count against today, oldest first."""
        return sorted(at for member in members for at in self._charges(member).values())

    def offer_turn(self, game: str) -> None:
        self._redis.set(keys.ANALYSIS_TURN, f"{game} ", ex=_TURN_SECONDS, nx=True)

    def withdraw_turn(self) -> None:
        self._redis.delete(keys.ANALYSIS_TURN)

    def claim(self) -> Claim | None:
        """A try is counted as it begins, so that one which kills its worker is counted too."""

        def offered() -> str:
            game, holder = self._turn()
            return "" if holder else game

        def write(batch: Redis) -> Claim | None:
            if not (game := offered()):
                return None
            batch.delete(keys.ANALYSIS_TURN)
            if (request := self.requests.get(game)) is None:
                return None
            if request.tries >= MOST_TRIES:
                self._end(request, batch, problem="its worker stopped")
                return None
            request.tries += 1
            self.requests.put(game, request, batch)
            turn = f"{game} {secrets.token_hex(8)}".encode()
            batch.set(keys.ANALYSIS_TURN, turn, ex=_TURN_SECONDS)
            replay = self._redis.hget(keys.ANALYSIS_REPLAYS, game)
            return Claim(game, gzip.decompress(replay or b""), turn)

        watched = keys.ANALYSIS_TURN, self.requests.name
        return atomically(self._redis, write, *watched) if offered() else None

    def renew(self, claim: Claim) -> bool:
        """False if the turn has lapsed or been withdrawn."""

        def write(batch: Redis) -> bool:
            if held := self._holds(claim):
                batch.set(keys.ANALYSIS_TURN, claim.turn, ex=_TURN_SECONDS)
            return held

        return atomically(self._redis, write, keys.ANALYSIS_TURN)

    def release(self, claim: Claim, document: bytes = b"", problem: str = "") -> None:
        """Ends a try with the analysis or a problem. With neither, the try is not counted."""

        def write(batch: Redis) -> None:
            if self._holds(claim):
                batch.delete(keys.ANALYSIS_TURN)
            if (request := self.requests.get(claim.game)) is None:
                return
            if document or (problem and request.tries >= MOST_TRIES):
                self._end(request, batch, document, problem)
            elif not problem:
                request.tries = max(request.tries - 1, 0)
                self.requests.put(request.game, request, batch)

        atomically(self._redis, write, keys.ANALYSIS_TURN, self.requests.name)

    def _end(
        self, request: AnalysisRequest, batch: Redis, document: bytes = b"", problem: str = ""
    ) -> None:
        """A failure is not charged for, and leaves any older analysis of the game as it was."""
        game, notes = request.game, self.notes.items()
        note = notes.setdefault(game, AnalysisNote())
        note.ended_at, note.problem = self._time.nanoseconds(), problem
        if document:
            packed = gzip.compress(document)
            note.judge, note.size = json.loads(document)["judge"], len(packed)
            batch.hset(keys.ANALYSES, game, packed)
        elif request.charged_to:
            self._set_charge(request, 0, batch)
        self.notes.put(game, note, batch)
        self.requests.delete(game, batch)
        batch.hdel(keys.ANALYSIS_REPLAYS, game)
        size = 0
        for place, kept in enumerate(sorted(notes, key=lambda kept: -notes[kept].ended_at)):
            size += notes[kept].size
            if place >= MOST_KEPT or size > MOST_BYTES_KEPT:
                self.notes.delete(kept, batch)
                batch.hdel(keys.ANALYSES, kept)

    def _turn(self) -> tuple[str, str]:
        """The game whose turn it is, and once it is claimed, the claim's own mark."""
        game, _, holder = (self._redis.get(keys.ANALYSIS_TURN) or b"").decode().partition(" ")
        return game, holder

    def _holds(self, claim: Claim) -> bool:
        return self._redis.get(keys.ANALYSIS_TURN) == claim.turn

    def _charges(self, member: str) -> dict[str, float]:
        stored = json.loads(self._redis.get(keys.analyses_by(digest(member))) or "{}")
        since = self._time.seconds() - QUOTA_SECONDS
        return {game: at for game, at in stored.items() if at > since}

    def _set_charge(self, request: AnalysisRequest, at: float, batch: Redis) -> None:
        # Kept by member, so that changing teams gives no one more quota.
        charges = self._charges(request.charged_to) | {request.game: at}
        key = keys.analyses_by(digest(request.charged_to))
        batch.set(key, json.dumps(charges), ex=QUOTA_SECONDS)
