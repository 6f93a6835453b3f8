"""The counts that standings are worked out from, and how they are corrected."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import astuple
from typing import NamedTuple

from arena.competitions.tally import Tally
from arena.store import keys, outcomes
from arena.store.bots import player_id
from arena.store.connection import Redis
from arena.store.games import Games, Query
from arena.store.table import atomically
from arena.v1.things_pb2 import Match, MatchGames


class Totals(NamedTuple):
    """`revision` grows with every change to the competition's results."""

    games: int
    hands: int
    archived: int
    revision: int


class _Count:
    """Games added up as the store adds them."""

    def __init__(self) -> None:
        self.games = self.hands = 0
        self.tallies: dict[tuple[str, str], Tally] = defaultdict(Tally)  # by bot and field

    def add(self, entry: MatchGames) -> None:
        self.games += len(entry.games)
        self.hands += sum(len(game.hands) for game in entry.games)
        for player, tally in enumerate(outcomes.tally_games(entry.games)):
            bot = entry.match.players[player].name
            self.tallies[bot, outcomes.tally_field(entry.match, player)] += tally


class Tallies:
    def __init__(self, redis: Redis, games: Games) -> None:
        self._redis = redis
        self._games = games

    def totals(self, competition: str) -> Totals:
        return _totals(self._redis.hmget(keys.totals(competition), Totals._fields))

    def read(
        self, competition: str, bots: Sequence[str]
    ) -> tuple[Totals, dict[tuple[str, str], Tally]]:
        """These bots' records at one instant, by (player, opponent), each as name@version."""
        totals, stored = self._stored(competition, bots)
        results = {}
        for (bot, field), tally in stored.items():
            version, opponent = field.split()
            results[player_id(bot, int(version)), opponent] = tally
        return totals, results

    def void(self, match: Match, batch: Redis) -> int:
        """Take back a match's games, and say how many. Watch `keys_of(match)` meanwhile."""
        count = _Count()
        count.add(self._games.whole_match(match.id) or MatchGames(match=match))
        _, stored = self._stored(match.competition, [player.name for player in match.players])
        for (bot, field), taken in count.tallies.items():
            had = stored.get((bot, field), Tally())
            left = Tally(*(a - b for a, b in zip(astuple(had), astuple(taken), strict=True)))
            batch.hset(keys.tallies(match.competition, bot), field, outcomes.write_tally(left))
        totals = keys.totals(match.competition)
        batch.hincrby(totals, "games", -count.games).hincrby(totals, "hands", -count.hands)
        batch.hset(keys.VOIDED, match.id, count.games)
        batch.zrem(keys.queue(match.competition), match.SerializeToString())
        return count.games

    @staticmethod
    def keys_of(match: Match) -> list[str]:
        return [keys.VOIDED, *(keys.tallies(match.competition, p.name) for p in match.players)]

    def rebuild(self, competition: str, bots: Sequence[str]) -> tuple[int, bool]:
        """Count the stored games again. Returns how many there are, and whether anything changed.

        Play goes on during the long pass. Workers hold their games during a short second one.
        """
        count = _Count()
        unfinished = self._unfinished(competition)
        newest = int(self._redis.hget(keys.META, "matches") or 0)
        voided = self._games.voided()
        for entry in self._games.stream(Query(competition), [competition]):
            if entry.match.id not in unfinished and entry.match.id <= newest:
                count.add(entry)

        def replace(batch: Redis) -> tuple[int, bool] | None:
            if self._games.voided() != voided:
                return None
            later = self._redis.zrangebyscore(keys.matches_in(competition), newest + 1, "+inf")
            recent = (unfinished | set(map(int, later))) - voided
            return self._replace(competition, bots, count, recent, batch)

        self._redis.set(keys.frozen(competition), 1, ex=60)
        try:
            done = atomically(self._redis, replace, keys.totals(competition), keys.VOIDED)
        finally:
            self._redis.delete(keys.frozen(competition))
        return done or self.rebuild(competition, bots)

    def _replace(
        self, competition: str, bots: Sequence[str], old: _Count, recent: set[int], batch: Redis
    ) -> tuple[int, bool]:
        count = _Count()
        count.games, count.hands = old.games, old.hands
        count.tallies |= old.tallies
        for entry in filter(None, map(self._games.whole_match, recent)):
            count.add(entry)
        totals, stored = self._stored(competition, bots)
        counted = _not_empty(count.tallies.items())
        changed = (count.games, count.hands, counted) != (*totals[:2], _not_empty(stored.items()))
        for bot in bots:
            batch.delete(keys.tallies(competition, bot))
        for (bot, field), tally in counted.items():
            batch.hset(keys.tallies(competition, bot), field, outcomes.write_tally(tally))
        batch.hset(keys.totals(competition), mapping={"games": count.games, "hands": count.hands})
        return count.games, changed

    def _unfinished(self, competition: str) -> set[int]:
        queued = self._redis.zrange(keys.queue(competition), 0, -1)
        return {Match.FromString(info).id for info in queued}

    def _stored(
        self, competition: str, bots: Sequence[str]
    ) -> tuple[Totals, dict[tuple[str, str], Tally]]:
        with self._redis.pipeline() as read:
            read.hmget(keys.totals(competition), Totals._fields)
            for bot in bots:
                read.hgetall(keys.tallies(competition, bot))
            totals, *rows = read.execute()
        return _totals(totals), {
            (bot, field.decode()): outcomes.read_tally(counts)
            for bot, row in zip(bots, rows, strict=True)
            for field, counts in row.items()
        }


def _totals(stored: list[bytes | None]) -> Totals:
    return Totals(*(int(count or 0) for count in stored))


def _not_empty(tallies: Iterable[tuple[tuple[str, str], Tally]]) -> dict[tuple[str, str], Tally]:
    return {key: tally for key, tally in tallies if tally != Tally()}
