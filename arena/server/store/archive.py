"""Games that have moved out of Redis into files. Their tallies stay, so they still count.

A ladder's old matches leave Redis altogether, many to a file, which is called a segment. Of a
tournament only the games leave, and each match has files of its own. Either way the file is on
disk before Redis lets go, so a crash leaves the games in one place or in both.

One letter for each game stays with a tournament's match. Brackets, reveals and lists need no more,
so a part that has no data folder can plan and play a tournament that is reopened.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from arena.errors import ArenaError, Unavailable
from arena.files import explaining_write_errors, replacing
from arena.server.store import disk, items, keys
from arena.server.store.connection import Redis
from arena.server.store.outcomes import MatchOutcomes, outcomes_of, unlist
from arena.server.store.table import MessageHash
from arena.server.store.transactions import transaction
from arena.v1.storage_pb2 import Item, Segment
from arena.v1.things_pb2 import Match, MatchGames
from referee.v1.game_pb2 import GameRecord

GAMES_IN_A_MATCH_FILE = 200  # stored files are found by it, so it cannot change
_SEGMENTS_AT_ONCE = 100


class Archive:
    def __init__(self, redis: Redis, folder: Path) -> None:
        self._redis = redis
        self._folder = folder
        self.segments = MessageHash(redis, keys.SEGMENTS, Segment)

    def take(self, matches: Sequence[MatchGames]) -> int:
        """Make a segment of whole, ended matches of one ladder.

        Returns how many games moved: none, if any of the matches has changed since it was read.
        """
        segment = _segment_of(matches)
        self._write(segment.file, matches)

        @transaction
        def let_go() -> int:
            if any(self._redis.hlen(keys.games(e.match.id)) != len(e.games) for e in matches):
                return 0
            self.segments.put(segment.file, segment)
            self._redis.hincrby(keys.totals(segment.competition), "archived", segment.games)
            for match in (entry.match for entry in matches):
                self._redis.unlink(keys.match(match.id), keys.games(match.id))
                unlist(self._redis, match)
            return segment.games

        return let_go()

    def read(self, segment: Segment) -> list[MatchGames]:
        return self._read(segment.file)

    def find(self, match_id: int) -> MatchGames | None:
        """In the segments."""
        return next(self.find_all([match_id]), None)

    def find_all(self, ids: Iterable[int]) -> Iterator[MatchGames]:
        """No segment is read twice."""
        wanted = set(ids)
        # Ladders share one run of ids, so files overlap; the densest is the likeliest.
        for last, first, name in sorted(self._spans() if wanted else (), key=lambda s: s[0] - s[1]):
            if any(first <= match_id <= last for match_id in wanted):
                found = [entry for entry in self._read(name) if entry.match.id in wanted]
                wanted.difference_update(entry.match.id for entry in found)
                yield from found

    def newest_first(self, ladder: str, before: int) -> Iterator[Segment]:
        """The segments that begin before this match, of one ladder or of all."""
        spans = sorted(self._spans(ladder), reverse=True)
        names = [name for _, first, name in spans if first < before]
        for start in range(0, len(names), _SEGMENTS_AT_ONCE):
            yield from self.segments.get_many(names[start : start + _SEGMENTS_AT_ONCE])

    def take_games(self, match: Match) -> Iterator[int]:
        """Move a tournament match's games, and after each file yield how many have moved.

        The match may be unfinished. Games that it plays later join the others in their files.
        """
        with self._redis.pipeline() as read:
            read.hget(keys.match(match.id), "outcomes").hkeys(keys.games(match.id))
            letters, stored = read.execute()
        played = MatchOutcomes(match, (letters or b"").decode()).numbers()
        in_redis = set(map(int, stored))
        for numbers in _by_file(played):
            if moving := [number for number in numbers if number in in_redis]:
                yield self._fill_file(match, moving, set(numbers) - in_redis, played[-1])

    def emptied_at(self, tournament: str) -> int:
        """The revision of its results at which Redis was last left with none of its games."""
        return int(self._redis.hget(keys.totals(tournament), "emptied_at") or 0)

    def note_emptied(self, tournament: str, revision: int) -> None:
        self._redis.hset(keys.totals(tournament), "emptied_at", revision)

    def games(self, match: Match, numbers: Iterable[int]) -> list[GameRecord]:
        """Games that `take_games` has moved, lowest number first."""
        found = []
        for wanted in _by_file(sorted(numbers)):
            name = _file_of(match, wanted[0])
            games = {game.number: game for entry in self._read(name) for game in entry.games}
            if not games.keys() >= set(wanted):
                raise ArenaError(f"The archive file {name} lacks some of its games.")
            found += [games[number] for number in wanted]
        return found

    def _fill_file(self, match: Match, moving: list[int], filed: set[int], last: int) -> int:
        stored = self._redis.hmget(keys.games(match.id), moving)
        games = [GameRecord.FromString(game) for game in stored if game is not None]
        if len(games) < len(moving):
            return 0
        whole = sorted([*games, *self.games(match, filed)], key=lambda game: game.number)
        self._write(_file_of(match, moving[0]), [MatchGames(match=match, games=whole)])

        @transaction
        def let_go() -> int:
            if self._redis.hmget(keys.games(match.id), moving) != stored:
                return 0
            self._redis.hdel(keys.games(match.id), *moving)
            self._redis.hincrby(keys.totals(match.competition), "archived", len(games))
            # With these two, neither the scheduler nor a list of matches needs the files.
            self._redis.hincrby(
                keys.match(match.id), "archived_hands", sum(len(g.hands) for g in games)
            )
            if moving[-1] == last:
                self._redis.hset(keys.match(match.id), "ended_at", games[-1].ended_at)
            return len(games)

        return let_go()

    def _spans(self, ladder: str = "") -> Iterator[tuple[int, int, str]]:
        """Each segment's last match, first match and name, which is far quicker than its row."""
        for name in map(bytes.decode, self._redis.hkeys(self.segments.name)):
            own, first, last = name.removesuffix(".games").rsplit("-", 2)
            if ladder.casefold() in ("", own):
                yield int(last), int(first), name

    def _read(self, name: str) -> list[MatchGames]:
        """All at once, because the file's checksum comes last."""
        try:
            with (self._folder / name).open("rb") as file:
                return [item.games for item in items.decode(file, f"The archive file {name}")]
        except OSError as error:
            raise Unavailable(f"Cannot read the archive file {name}: {error.strerror}.") from None

    def _write(self, name: str, matches: Sequence[MatchGames]) -> None:
        path = self._folder / name
        with explaining_write_errors(path):
            new_folders = [folder for folder in path.parents if not folder.exists()]
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path, durable=True) as file:
                file.writelines(items.encode(Item(games=entry) for entry in matches))
            for new in (path, *new_folders):
                disk.sync_folder(new.parent)


def may_hold(segment: Segment, bot: str, opponent: str, result: str) -> bool:
    """False if it has no game of this bot against this opponent with this result. Empty is any."""
    is_indexed = segment.HasField("index")
    if is_indexed and result in ("forfeit", "draw") and bot not in getattr(segment.index, result):
        return False
    bots = segment.bots[:]
    if not all(name in bots for name in (bot, opponent) if name):
        return False
    return not (is_indexed and opponent) or _pair(bots, bot, opponent) in segment.index.pairs


def _pair(bots: list[str], first: str, second: str) -> int:
    low, high = sorted((bots.index(first), bots.index(second)))
    return low * len(bots) + high


def _segment_of(matches: Sequence[MatchGames]) -> Segment:
    ladder, ids = matches[0].match.competition, [entry.match.id for entry in matches]
    results = list(map(outcomes_of, matches))

    def bots_with(result: str) -> list[str]:
        sides = ((found, player) for found in results for player in (0, 1))
        return sorted({f.match.players[p].name for f, p in sides if f.games(result, p)})

    bots = bots_with("")
    pairs = {_pair(bots, *(player.name for player in e.match.players)) for e in matches}
    return Segment(
        file=f"{ladder}-{min(ids)}-{max(ids)}.games",
        competition=ladder,
        first_match=min(ids),
        last_match=max(ids),
        games=sum(len(entry.games) for entry in matches),
        bots=bots,
        workers=sorted({worker for entry in matches for worker in entry.workers}),
        index=Segment.Index(forfeit=bots_with("forfeit"), draw=bots_with("draw"), pairs=pairs),
    )


def _by_file(numbers: Iterable[int]) -> Iterator[list[int]]:
    return (list(own) for _, own in groupby(numbers, lambda n: n // GAMES_IN_A_MATCH_FILE))


def _file_of(match: Match, number: int) -> str:
    return f"{match.competition}/{match.id}-{number - number % GAMES_IN_A_MATCH_FILE}.games"
