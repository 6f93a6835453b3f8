"""Finding finished games, in Redis and in the archive."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from arena.server.store import bulk, keys, outcomes
from arena.server.store.archive import Archive
from arena.server.store.connection import Redis
from arena.server.store.outcomes import MatchOutcomes, read_outcomes
from arena.v1.storage_pb2 import Segment
from arena.v1.things_pb2 import Match, MatchGames
from referee.v1.game_pb2 import GameRecord

BATCH = 200  # games, or matches, in one reply from Redis


@dataclass(frozen=True)
class Query:
    """Names as they are stored; an empty one matches all. `result` is that of `bot`."""

    competition: str = ""
    bot: str = ""
    opponent: str = ""
    result: str = ""
    match: int = 0
    allows: Callable[[Match], bool] = lambda _: True

    def letters(self, match: Match) -> str:
        """The outcomes that it wants of this match: none, if it does not want the match."""
        names = [player.name for player in match.players]
        if self.competition not in ("", match.competition) or self.match not in (0, match.id):
            return ""
        if not {self.bot, self.opponent} <= {"", *names} or "" != self.bot == self.opponent:
            return ""
        if not self.allows(match):
            return ""
        return outcomes.letters_meaning(self.result, names.index(self.bot) if self.bot else 0)

    def wants(self, found: MatchOutcomes) -> bool:
        return any(letter in found.letters for letter in self.letters(found.match))


class Size(NamedTuple):
    """A match's games. Both are 0 once it is in a segment."""

    played: int
    in_redis: int


class Games:
    """Voided matches are left out of `one` and `stream`."""

    def __init__(self, redis: Redis, archive: Archive) -> None:
        self._redis = redis
        self.archive = archive

    def voided(self) -> set[int]:
        return set(map(int, self._redis.hkeys(keys.VOIDED)))

    def outcomes(self, ids: Iterable[int]) -> list[MatchOutcomes]:
        return read_outcomes(self._redis, ids)

    def of_match(self, match: Match, numbers: Sequence[int]) -> list[GameRecord]:
        """These games, lowest number first, from wherever they are. They must have been played."""
        stored = self._redis.hmget(keys.games(match.id), numbers) if numbers else []
        games = [GameRecord.FromString(game) for game in stored if game is not None]
        if moved := {number for number, game in zip(numbers, stored, strict=True) if game is None}:
            if self._redis.exists(keys.match(match.id)):
                games += self.archive.games(match, moved)
            elif archived := self.archive.find(match.id):
                games += [game for game in archived.games if game.number in moved]
        return sorted(games, key=lambda game: game.number)

    def one(self, match_id: int, number: int) -> MatchGames | None:
        if self._redis.hexists(keys.VOIDED, match_id):
            return None
        if in_redis := self.outcomes([match_id]):
            [(match, letters, _)] = in_redis
            is_played = 0 <= number < len(letters) and letters[number] != outcomes.UNPLAYED
            games = self.of_match(match, [number] * is_played)
        else:
            archived = self.archive.find(match_id) or MatchGames()
            match, games = archived.match, [g for g in archived.games if g.number == number]
        return MatchGames(match=match, games=games) if games else None

    def whole_match(self, match_id: int) -> MatchGames | None:
        return next(self.whole_matches([match_id]), None)

    def whole_matches(self, ids: Collection[int]) -> Iterator[MatchGames]:
        """Those that exist, in no order."""
        in_redis = self.outcomes(ids)
        yield from (self._entry(each.match, each.numbers(), each.workers()) for each in in_redis)
        yield from self.archive.find_all(set(ids).difference(each.match.id for each in in_redis))

    def worker_of(self, match_id: int, number: int) -> str:
        for found in self.outcomes([match_id]):
            return found.workers().get(number, "")
        archived = outcomes.with_workers(self.archive.find(match_id) or MatchGames())
        return next((worker for game, worker in archived if game.number == number), "")

    def played_by(self, worker: str, competition: str) -> list[Match]:
        """The matches in which this worker played a game, oldest first. Some may be void."""
        segments, ids = self.whereabouts([competition])
        found = [
            entry.match
            for segment in segments
            if worker in segment.workers
            for entry in self.archive.read(segment)
            if worker in entry.workers
        ]
        for start in range(0, len(ids), BATCH):
            batch = ids[start : start + BATCH]
            in_redis = self.outcomes(batch)
            if len(in_redis) < len(batch) and self.whereabouts([competition])[0] != segments:
                return self.played_by(worker, competition)  # some have just been archived
            found += [each.match for each in in_redis if worker in each.workers().values()]
        return sorted(found, key=lambda match: match.id)

    def hands(self, match_id: int) -> int:
        """In a tournament's match. It reads no file, since the scheduler may have no archive."""
        with self._redis.pipeline() as read:
            read.hget(keys.match(match_id), "archived_hands").hvals(keys.games(match_id))
            archived, stored = read.execute()
        return int(archived or 0) + sum(len(GameRecord.FromString(game).hands) for game in stored)

    def oldest_matches(self, competition: str, count: int) -> list[int]:
        return list(map(int, self._redis.zrange(keys.matches_in(competition), 0, count - 1)))

    def stream(self, query: Query, competitions: Sequence[str]) -> Iterator[MatchGames]:
        """Every game once, in batches, even if games move to the archive meanwhile."""
        voided = self.voided()
        segments, ids = self.whereabouts(competitions, query.bot)
        for segment in segments:
            for entry in self.archive.read(segment):
                yield from _sift(query, entry, voided)
        for match_id in ids:
            if query.match in (0, match_id):
                yield from self.stream_match(query, match_id, voided)

    def whereabouts(
        self, competitions: Sequence[str], bot: str = ""
    ) -> tuple[list[Segment], list[int]]:
        """At one instant, oldest first: the segments, and the matches that Redis has."""
        with self._redis.pipeline() as read:
            read.hvals(keys.SEGMENTS)
            for index in [keys.matches_of(bot)] if bot else map(keys.matches_in, competitions):
                read.zrange(index, 0, -1)
            stored, *indexes = read.execute()
        segments = [
            segment
            for segment in map(Segment.FromString, stored)
            if segment.competition in competitions and bot in ("", *segment.bots)
        ]
        segments.sort(key=lambda segment: segment.first_match)
        return segments, sorted(int(found) for index in indexes for found in index)

    def matches_of(self, bot: str, competition: str) -> set[int]:
        """Those that have games, and that Redis has."""
        return set(self.whereabouts([], bot)[1]).intersection(self.whereabouts([competition])[1])

    def sizes(self, ids: Sequence[int]) -> list[Size]:
        rows = []
        for start in range(0, len(ids), BATCH):
            with self._redis.pipeline() as read:
                for match_id in ids[start : start + BATCH]:
                    read.hget(keys.match(match_id), "outcomes").hlen(keys.games(match_id))
                rows += read.execute()
        return [
            Size(outcomes.count((letters or b"").decode(), ""), in_redis)
            for letters, in_redis in zip(rows[::2], rows[1::2], strict=True)
        ]

    def stream_match(self, query: Query, match_id: int, voided: set[int]) -> Iterator[MatchGames]:
        bulk.make_way()
        if match_id in voided:
            return
        if in_redis := self.outcomes([match_id]):
            [found] = in_redis
            numbers, workers = found.numbers(query.letters(found.match)), found.workers()
            for start in range(0, len(numbers), BATCH):
                entry = self._entry(found.match, numbers[start : start + BATCH], workers)
                if entry.games:
                    yield entry
        elif moved := self.archive.find(match_id):
            yield from _sift(query, moved, voided)

    def _entry(self, match: Match, numbers: Sequence[int], workers: dict[int, str]) -> MatchGames:
        games = self.of_match(match, numbers)
        return MatchGames(match=match, games=games, workers=[workers[g.number] for g in games])


def _sift(query: Query, entry: MatchGames, voided: set[int]) -> Iterator[MatchGames]:
    bulk.make_way()
    letters = "" if entry.match.id in voided else query.letters(entry.match)
    wanted = [pair for pair in outcomes.with_workers(entry) if outcomes.letter(pair[0]) in letters]
    for start in range(0, len(wanted), BATCH):
        games, workers = zip(*wanted[start : start + BATCH], strict=True)
        yield MatchGames(match=entry.match, games=games, workers=workers)
