"""Old ladder games, moved out of Redis into files. Their tallies stay, so they still count."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from arena.errors import Unavailable
from arena.store import items, keys
from arena.store.connection import Redis
from arena.store.table import Table
from arena.v1.storage_pb2 import Item, Segment
from arena.v1.things_pb2 import MatchGames


class Archive:
    def __init__(self, redis: Redis, folder: Path) -> None:
        self._redis = redis
        self._folder = folder
        self.segments = Table(redis, keys.SEGMENTS, Segment)

    def take(self, matches: Sequence[MatchGames]) -> None:
        """Whole, ended matches of one competition. The file is on disk before Redis lets go."""
        competition = matches[0].match.competition
        ids = [entry.match.id for entry in matches]
        segment = Segment(
            file=f"{competition}-{min(ids)}-{max(ids)}.games",
            competition=competition,
            first_match=min(ids),
            last_match=max(ids),
            games=sum(len(entry.games) for entry in matches),
            bots=sorted({player.name for entry in matches for player in entry.match.players}),
        )
        self._write(segment.file, matches)
        with self._redis.pipeline() as batch:
            self.segments.put(segment.file, segment, batch)
            batch.hincrby(keys.totals(competition), "archived", segment.games)
            for match in (entry.match for entry in matches):
                batch.unlink(keys.match(match.id), keys.games(match.id))
                batch.zrem(keys.matches_in(competition), match.id)
                for player in match.players:
                    batch.zrem(keys.matches_of(player.name), match.id)
            batch.execute()

    def read(self, segment: Segment) -> Iterator[MatchGames]:
        try:
            with (self._folder / segment.file).open("rb") as file:
                for item in items.decode(file, f"The archive file {segment.file}"):
                    yield item.games
        except OSError as error:
            raise Unavailable(f"Cannot read {segment.file}: {error.strerror}.") from None

    def find(self, match_id: int) -> MatchGames | None:
        for segment in self.segments.all():
            if segment.first_match <= match_id <= segment.last_match:
                for entry in self.read(segment):
                    if entry.match.id == match_id:
                        return entry
        return None

    def _write(self, name: str, matches: Sequence[MatchGames]) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        unfinished = self._folder / f".{name}"
        with unfinished.open("wb") as file:
            file.writelines(items.encode(Item(games=entry) for entry in matches))
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(self._folder / name)
        folder = os.open(self._folder, os.O_RDONLY)
        os.fsync(folder)
        os.close(folder)
