"""A match's life. Each step is one script in lua/, so a crash can only fall between steps.

    add ──▶ queued ──claim──▶ running ──record──▶ finished, once it has all its games
              │  ▲               │
            drop └── release ────┘  it yields, fails, or its lease lapses

Failures in a row make it wait longer each time, and then park it. Leases run on the arena's own
clock, which stands still while Redis or the scheduler is down.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from enum import StrEnum
from itertools import chain
from typing import Any

from arena.errors import Unavailable
from arena.server.scheduling.snapshot import (
    PARKED_AFTER,
    PARKED_SECONDS,
    Failures,
    MatchInfo,
    PlayerInfo,
)
from arena.server.store import keys, outcomes
from arena.server.store.connection import Redis, script
from arena.server.store.live import name_of_part
from arena.server.store.outcomes import MatchOutcomes
from arena.server.store.transactions import transaction
from arena.v1.things_pb2 import Match, MatchGames, Player
from referee.seats import winning_player
from referee.v1.game_pb2 import ENDING_LEFT, GameRecord

LEASE_SECONDS = 8


class Signal(StrEnum):
    """What a running attempt can be told."""

    DRAIN = "drain"
    STOP = "stop"  # at once, and its open games are dealt afresh by a later attempt
    EJECT_0 = "eject 0"
    EJECT_1 = "eject 1"

    @staticmethod
    def eject(player: int) -> "Signal":
        return Signal(f"eject {player}")


class Replaced(Exception):
    """The attempt is no longer the match's current one."""


def match_info(match: Match) -> MatchInfo:
    first, second = (PlayerInfo(player.name, player.version) for player in match.players)
    kinds = match.placement, match.pass_games, match.late, match.round, match.decider
    return MatchInfo(match.id, match.competition, (first, second), match.games, *kinds)


def match_message(match: MatchInfo) -> Match:
    players = [Player(name=name, version=version) for name, version in match.players]
    found = Match(id=match.id, competition=match.competition, players=players, games=match.games)
    found.placement, found.pass_games, found.late = match.placement, match.pass_games, match.late
    found.round, found.decider = match.round, match.decider
    return found


def _attended(player: int, records: Sequence[GameRecord]) -> bool:
    """A game that it lost by being away does not put off its walkover."""
    return any(game.ending != ENDING_LEFT or winning_player(game) == player for game in records)


def _stored(match: Match, new: int | None) -> int:
    if new is None:
        raise Replaced
    if new < 0:
        raise Unavailable(f"The games of {match.competition} are being counted again.")
    return new


class Matches:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._decoded: dict[str, dict[bytes, MatchInfo]] = {}
        self._claim, self._renew, self._release, self._record, self._drop = (
            script(redis, name) for name in ("claim", "renew", "release", "record", "drop")
        )

    @transaction
    def fresh_ids(self, count: int) -> range:
        self._redis.hincrby(keys.META, "matches", count)
        last = self.last_id()
        return range(last - count + 1, last + 1)

    def last_id(self) -> int:
        return int(self._redis.hget(keys.META, "matches") or 0)

    def numbered(self, matches: Sequence[MatchInfo]) -> list[Match]:
        """With fresh ids. They do not exist until they are added."""
        ids = self.fresh_ids(len(matches))
        return [match_message(m._replace(id=new)) for new, m in zip(ids, matches, strict=True)]

    def add(self, matches: Sequence[Match], queued: bool = True) -> None:
        """To the back of the queue of their one competition."""
        if not matches:
            return
        queue = keys.queue(matches[0].competition)
        back = max([turn for _, turn in self._redis.zrange(queue, -1, -1, withscores=True)] or [0])
        for place, match in enumerate(matches, 1):
            info = match.SerializeToString()
            self._redis.hset(keys.match(match.id), mapping={"info": info, "games": match.games})
            if queued:
                self._redis.zadd(queue, {info: back + place})

    def get(self, match_id: int) -> Match | None:
        info = self._redis.hget(keys.match(match_id), "info")
        return None if info is None else Match.FromString(info)

    def unfinished(self, competition: str) -> list[Match]:
        """Queued or running, in the order of their turns."""
        return list(map(Match.FromString, self._redis.zrange(keys.queue(competition), 0, -1)))

    def queue(self, competition: str) -> tuple[MatchInfo, ...]:
        """`unfinished`, for the planners. They ask often, so each match is decoded only once."""
        known = self._decoded.get(competition, {})
        self._decoded[competition] = found = {
            stored: known.get(stored) or match_info(Match.FromString(stored))
            for stored in self._redis.zrange(keys.queue(competition), 0, -1)
        }
        return tuple(found.values())

    def begun(self, queue: Sequence[MatchInfo]) -> frozenset[int]:
        """Those matches of one competition that have some games."""
        if not (ids := frozenset(match.id for match in queue)):
            return ids
        played = self._redis.zrangebyscore(keys.matches_in(queue[0].competition), min(ids), "inf")
        return ids.intersection(map(int, played))

    def running(self) -> list[Match]:
        return list(map(Match.FromString, self._redis.hvals(keys.RUNNING)))

    def unplayed(self, match: Match) -> list[int]:
        letters = bytes(self._redis.hget(keys.match(match.id), "outcomes") or b"").decode()
        letters = letters.ljust(match.games, outcomes.UNPLAYED)
        return MatchOutcomes(match, letters).numbers(outcomes.UNPLAYED)

    def claim(self, match: Match, remote: Collection[str], worker_id: str = "") -> int | None:
        """The new attempt's number. `remote` names the bots that must be connected and free.

        Every game of the attempt is stored under the name in `worker_id`.
        """
        names = [keys.match(match.id), keys.queue(match.competition), keys.RUNNING, keys.LEASES]
        names += [keys.CLOCK, keys.ONLINE, keys.FAILURES]
        names += [keys.busy(player.name) for player in match.players]
        arguments: list[int | str] = [match.id, LEASE_SECONDS]
        for player in match.players:
            arguments += [player.name if player.name in remote else "", player.version]
        attempt: int | None = self._claim(names, [*arguments, name_of_part(worker_id)])
        return attempt

    def held_by(self, worker_id: str, attempts: Sequence[tuple[int, int]]) -> list[Match | None]:
        """For each match id and attempt, the match if that is its latest and is this worker's."""
        with self._redis.pipeline() as read:
            for match_id, _ in attempts:
                read.hmget(keys.match(match_id), "info", "attempt", "holder")
            rows = zip(attempts, read.execute(), strict=True)
        name = name_of_part(worker_id).encode()
        return [
            Match.FromString(info) if info and latest == [b"%d" % attempt, name] else None
            for (_, attempt), (info, *latest) in rows
        ]

    def is_running(self, match: Match) -> bool:
        return bool(self._redis.hexists(keys.RUNNING, str(match.id)))

    def renew(self, attempts: Sequence[tuple[int, int]]) -> list[Signal | None]:
        """By match id and attempt. One that has been replaced is told to stop."""
        names = [keys.LEASES, keys.CLOCK, *(keys.match(match_id) for match_id, _ in attempts)]
        told = self._renew(names, [LEASE_SECONDS, *chain.from_iterable(attempts)])
        return [Signal(signal.decode()) if signal else None for signal in told]

    def signal(self, match: Match, signal: Signal) -> None:
        """An ejection is not overwritten by a later drain."""
        write = self._redis.hsetnx if signal is Signal.DRAIN else self._redis.hset
        write(keys.match(match.id), "signal", signal.value)

    def record(self, match: Match, attempt: int | None, records: Sequence[GameRecord]) -> int:
        """How many of the games were new. With no `attempt`, the match must not be running."""
        return _stored(match, self._send_games(match, attempt, records))

    def restore(self, entry: MatchGames) -> int:
        """As `record` with no attempt, but the games keep the workers that they had."""
        by_worker = defaultdict(list)
        for record, worker in outcomes.with_workers(entry):
            by_worker[worker].append(record)
        return sum(
            _stored(entry.match, self._send_games(entry.match, None, records, worker))
            for worker, records in by_worker.items()
        )

    def record_walkovers(self, match: Match, records: Sequence[GameRecord]) -> None:
        """In a transaction. It does nothing while the match is running, or during a recount."""
        self._send_games(match, None, records)

    def _send_games(
        self, match: Match, attempt: int | None, records: Sequence[GameRecord], worker: str = ""
    ) -> Any:
        competition, bots = match.competition, [player.name for player in match.players]
        names = [keys.match(match.id), keys.games(match.id), keys.queue(competition)]
        names += [keys.totals(competition), keys.RUNNING, keys.FAILURES, keys.VOIDED]
        names += [keys.absences(competition), keys.matches_in(competition)]
        names += [*map(keys.matches_of, bots), *(keys.tallies(competition, bot) for bot in bots)]
        names += [keys.frozen(competition), keys.CUT_OFF]
        arguments: list[int | str | bytes] = [match.id, attempt or "", *bots]
        arguments += [outcomes.tally_field(match, player) for player in (0, 1)]
        arguments += [int(attempt is not None and _attended(player, records)) for player in (0, 1)]
        arguments += [worker]
        for record in records:
            arguments += [record.number, record.SerializeToString(), outcomes.letter(record)]
            arguments += [len(record.hands)]
            arguments += map(outcomes.write_tally, outcomes.tally_games([record]))
        return self._record(names, arguments)

    def release(self, match: Match, attempt: int | None, failure: str = "") -> None:
        """With no `attempt`, it takes effect only if the lease has lapsed."""
        names = [keys.match(match.id), keys.queue(match.competition), keys.RUNNING, keys.LEASES]
        names += [keys.CLOCK, keys.SEATS, keys.FAILURES]
        names += [keys.busy(player.name) for player in match.players]
        self._release(names, [match.id, attempt or "", failure, PARKED_AFTER, PARKED_SECONDS])

    def release_lapsed(self, now: float) -> None:
        if lapsed := self._redis.zrangebyscore(keys.LEASES, "-inf", now):
            for info in filter(None, self._redis.hmget(keys.RUNNING, lapsed)):
                self.release(Match.FromString(info), None, "its worker stopped answering")

    def drop(self, match: Match) -> bool:
        names = [keys.match(match.id), keys.queue(match.competition), keys.RUNNING, keys.FAILURES]
        return bool(self._drop(names, [match.id]))

    def failures(self) -> dict[int, Failures]:
        found = {}
        for match_id, stored in self._redis.hgetall(keys.FAILURES).items():
            count, retry_at, last = stored.decode().split(" ", 2)
            found[int(match_id)] = Failures(int(count), float(retry_at), last)
        return found

    @transaction
    def retry_now(self, match_ids: Collection[int]) -> None:
        for match_id, failures in self.failures().items():
            if match_id in match_ids:
                self._redis.hset(keys.FAILURES, match_id, f"{failures.in_a_row} 0 {failures.last}")

    def forget_failures(self, match_ids: Collection[int]) -> None:
        self._redis.hdel(keys.FAILURES, *match_ids)

    def forgive_failures(self) -> None:
        self._redis.delete(keys.FAILURES)
