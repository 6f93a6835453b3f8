"""What is going on now: which parts and bots are there, and the scheduler's own notes."""

import time
from collections.abc import Iterable, Mapping, Sequence

from arena.enums import PartKind
from arena.server.scheduling.snapshot import CutOff, PlayerInfo, Presence
from arena.server.store import keys
from arena.server.store.connection import Redis, script
from arena.server.store.leases import Lease
from arena.server.store.shared_time import SharedTime
from arena.server.store.table import MessageHash
from arena.server.store.transactions import transaction
from arena.v1.storage_pb2 import LivePart, OfferedSeat
from arena.v1.things_pb2 import Match, Player

HEARTBEAT_SECONDS = 1.0
_SILENCE_SECONDS = 6  # after which a part or a bot is taken to be gone
MISSED_SECONDS = 3600  # for which the status tells of a worker that has fallen silent
_LEADER_SECONDS = 4
_NOTE_SECONDS = 3600
_LOBBY_SECONDS = 3  # less than the silence, so that a lobby is missed before its bots are


def name_of_part(part_id: str) -> str:
    """Its machine's name, or its invite's.

    >>> name_of_part("worker@lab-3/412/9f0c")
    'lab-3'
    """
    return part_id.partition("@")[2].partition("/")[0]


def clock_ahead(asked_at: float, arena_time: float) -> float:
    """How far this machine's clock is ahead of an answer just received. No delay inflates it."""
    return max(asked_at - arena_time, 0) + min(time.time() - arena_time, 0)  # noqa: TID251


class Live:
    """Times come from Redis, so hosts need not agree on theirs."""

    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._time = SharedTime(redis)
        self.seats = MessageHash(redis, keys.SEATS, OfferedSeat)
        self._stay = script(redis, "stay")
        self._add_absence = script(redis, "add_absence")

    def beat(self, part: LivePart) -> None:
        """For a part on this machine, whose clock it also notes."""
        part.clock_ahead = clock_ahead(time.time(), self._time.seconds())  # noqa: TID251
        self.note_beat(part)

    def note_beat(self, part: LivePart) -> None:
        stamped = b"%d " % (self._now() + _SILENCE_SECONDS) + part.SerializeToString()
        self._redis.hset(keys.PARTS, part.part.id, stamped)

    def worker_ids(self) -> set[str]:
        return {live.part.id for live in self.parts() if live.part.kind == PartKind.WORKER}

    def prompt(self, worker_id: str, match_id: int) -> None:
        """An invited worker cannot reach Celery's queues, so it asks for these."""
        key = keys.prompts(worker_id)
        with self._redis.pipeline() as batch:
            batch.hset(key, match_id, "").expire(key, _SILENCE_SECONDS).execute()

    def take_prompts(self, worker_id: str) -> list[int]:
        key = keys.prompts(worker_id)
        with self._redis.pipeline() as batch:
            return sorted(map(int, batch.hkeys(key).delete(key).execute()[0]))

    def retire(self, part_id: str) -> None:
        self._redis.hdel(keys.PARTS, part_id)

    def parts(self) -> list[LivePart]:
        return [live for live, silence in self._heartbeats() if silence <= _SILENCE_SECONDS]

    def missed_workers(self) -> dict[str, int]:
        """By name, the seconds of silence of each worker that went without saying goodbye.

        Another worker of the same name takes its place, as after a restart.
        """
        silences: dict[str, int] = {}
        for live, silence in self._heartbeats():
            if live.part.kind == PartKind.WORKER:
                name = name_of_part(live.part.id)
                silences[name] = min(silence, silences.get(name, silence))
        return {n: s for n, s in silences.items() if _SILENCE_SECONDS < s <= MISSED_SECONDS}

    def forget_worker(self, name: str) -> None:
        for live, _ in self._heartbeats():
            if (live.part.kind, name_of_part(live.part.id)) == (PartKind.WORKER, name):
                self.retire(live.part.id)

    def forget_silent_parts(self) -> None:
        silent = [live.part for live, silence in self._heartbeats() if silence > _SILENCE_SECONDS]
        missed = self.missed_workers() if silent else {}
        for part in silent:
            if part.kind != PartKind.WORKER or name_of_part(part.id) not in missed:
                self.retire(part.id)

    def arrive(self, bot: str, presence: Presence) -> None:
        """This replaces any older stream of the bot."""
        self._redis.hset(keys.ONLINE, bot, _stamp(presence, self._now()))

    def stay(self, present: Mapping[str, Presence]) -> set[str]:
        """Renew these streams. Returns the bots that a newer stream has taken over."""
        now = self._now()
        rows = [(bot, p.stream, _stamp(p, now)) for bot, p in present.items()]
        return {bot.decode() for bot in self._stay([keys.ONLINE], [x for row in rows for x in row])}

    def depart(self, bot: str, stream: str) -> bool:
        """False if a newer stream has taken over."""
        return not self._stay([keys.ONLINE], [bot, stream, ""])

    def expel(self, bot: str) -> None:
        self._redis.hdel(keys.ONLINE, bot)

    def online(self) -> dict[str, Presence]:
        now, found = self._now(), {}
        for bot, stored in self._redis.hgetall(keys.ONLINE).items():
            version, matches, expires, stream = stored.decode().split()
            if int(expires) >= now:
                found[bot.decode()] = Presence(int(version), int(matches), stream)
        return found

    def note_cut_off(self, bot: str, mark: CutOff) -> None:
        """It stands until the bot reaches a referee."""
        self._redis.hset(keys.CUT_OFF, bot, f"{mark.at} {mark.stream} {mark.referee}")

    def clear_cut_off(self, bot: str) -> None:
        self._redis.hdel(keys.CUT_OFF, bot)

    def cut_off(self) -> dict[str, CutOff]:
        found = {}
        for bot, stored in self._redis.hgetall(keys.CUT_OFF).items():
            at, stream, referee = stored.decode().split(" ", 2)
            found[bot.decode()] = CutOff(referee, stream, float(at))
        return found

    def keep_lobby_open(self, afresh: bool) -> None:
        """No bot is counted absent for a time in which it could not have come."""
        now = self._now()
        with self._redis.pipeline() as batch:
            batch.set(keys.LOBBY, now, nx=not afresh).expire(keys.LOBBY, _LOBBY_SECONDS).execute()

    def lobby_open_for(self) -> int:
        """The seconds for which bots have been able to come and to hear of their seats."""
        since = self._redis.get(keys.LOBBY)
        return 0 if since is None else self._now() - int(since)

    def offer_seat(self, match: Match, player: int, offer: OfferedSeat) -> None:
        """It is withdrawn when the attempt is released."""
        self.seats.put(f"{match.id}:{player}", offer)

    @transaction
    def lead(self, scheduler_id: str, seconds: float) -> float | None:
        """Move the arena's clock on and return it, if no other scheduler is doing that.

        None leads while play is on hold because results were lost; see receipts.py.
        """
        names = keys.CLOCK, keys.LEADER, keys.HOLD, keys.RECEIPT, keys.RECEIPT_CHECKED
        clock, leader, hold, receipt, checked = self._redis.mget(names)
        # A Redis that has gone back in time has no leader, so a new one waits for that check.
        if hold is not None or (receipt and not (leader or checked)):
            return None
        if not Lease(self._redis, keys.LEADER, _LEADER_SECONDS, scheduler_id).take():
            return None
        self._redis.incrbyfloat(keys.CLOCK, seconds)
        return float(clock or 0) + seconds

    def clock(self) -> float:
        return float(self._redis.get(keys.CLOCK) or 0)

    def mark(self, key: str, seconds: int) -> None:
        self._redis.set(key, 1, ex=seconds)

    def marked(self, names: Sequence[str]) -> set[str]:
        """Those of these marks and leases that have not lapsed."""
        found = self._redis.mget(names) if names else []
        return {name for name, value in zip(names, found, strict=True) if value}

    def add_absence(self, competition: str, bots: Iterable[str], since: float, now: float) -> None:
        names = [keys.absences(competition), keys.absences_counted_until(competition)]
        self._add_absence(names, [since, now, *bots])

    def absences(self, competition: str) -> dict[str, float]:
        """How long each bot has kept a tournament waiting since it last finished a game."""
        stored = self._redis.hgetall(keys.absences(competition))
        return {bot.decode(): float(seconds) for bot, seconds in stored.items()}

    def clear_absences(self, competition: str, bots: Iterable[str]) -> None:
        for bot in bots:
            self._redis.hdel(keys.absences(competition), bot)

    def paced_until(self, ladder: str, pace: int) -> float:
        """When, on the arena's clock, it may begin its next match. A new pace starts afresh."""
        then, _, until = (self._redis.hget(keys.PACE, ladder) or b"").partition(b" ")
        return float(until) if then == b"%d" % pace else 0.0

    def pace_until(self, ladder: str, pace: int, until: float) -> None:
        self._redis.hset(keys.PACE, ladder, f"{pace} {until}")

    def note_speed(self, ladder: str, player: Player, seconds_a_game: float) -> None:
        self._redis.hset(keys.speeds(ladder), player.name, f"{player.version} {seconds_a_game}")

    def speeds(self, ladder: str) -> dict[PlayerInfo, float]:
        """For how many seconds each bot thought in a game of its latest match."""
        return self._by_player(keys.speeds(ladder))

    def note_games_at_once(self, competition: str, player: Player, games: int) -> None:
        key = keys.games_at_once(competition)
        with self._redis.pipeline() as batch:
            batch.hset(key, player.name, f"{player.version} {games}")
            batch.expire(key, _NOTE_SECONDS).execute()

    def games_at_once(self, competition: str) -> dict[PlayerInfo, int]:
        """How many games each upload's sandbox could have open, as of its latest match."""
        noted = self._by_player(keys.games_at_once(competition))
        return {player: int(games) for player, games in noted.items()}

    def _by_player(self, key: str) -> dict[PlayerInfo, float]:
        found = {}
        for bot, stored in self._redis.hgetall(key).items():
            version, number = stored.split()
            found[PlayerInfo(bot.decode(), int(version))] = float(number)
        return found

    def _heartbeats(self) -> list[tuple[LivePart, int]]:
        """Each part's latest, and how many seconds old it is."""
        later = self._now() + _SILENCE_SECONDS
        stamped = (stored.split(b" ", 1) for stored in self._redis.hvals(keys.PARTS))
        return [(LivePart.FromString(part), later - int(expires)) for expires, part in stamped]

    def _now(self) -> int:
        return int(self._time.seconds())


def _stamp(presence: Presence, now: int) -> str:
    return f"{presence.version} {presence.matches} {now + _SILENCE_SECONDS} {presence.stream}"
