"""The games of a result, kept small until one is asked for."""

import pickle
import zlib
from collections.abc import Iterator, Sequence
from typing import overload

from arena.replays.format import MatchFacts, Replay, expand
from referee.v1.game_pb2 import GameRecord

_GAMES_IN_A_BLOCK = 128


class KeptGames(Sequence[Replay]):
    """Each replay is made as it is read, from a compressed record of a few hundred bytes."""

    def __init__(self) -> None:
        self._matches: dict[str, MatchFacts] = {}
        self._blocks: list[bytes] = []
        self._newest: list[tuple[str, bytes]] = []

    def add(self, match: MatchFacts, record: GameRecord) -> None:
        self._matches[match.id] = match
        self._newest.append((match.id, record.SerializeToString()))
        if len(self._newest) == _GAMES_IN_A_BLOCK:
            self._blocks.append(zlib.compress(pickle.dumps(self._newest), 1))
            self._newest = []

    def records(self) -> Iterator[tuple[MatchFacts, GameRecord]]:
        for block in range(len(self._blocks) + 1):
            for match, data in self._block(block):
                yield self._matches[match], GameRecord.FromString(data)

    def __len__(self) -> int:
        return len(self._blocks) * _GAMES_IN_A_BLOCK + len(self._newest)

    def __iter__(self) -> Iterator[Replay]:
        return (expand(match, record) for match, record in self.records())

    @overload
    def __getitem__(self, index: int) -> Replay: ...
    @overload
    def __getitem__(self, index: slice) -> list[Replay]: ...
    def __getitem__(self, index: int | slice) -> Replay | list[Replay]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        if not -len(self) <= index < len(self):
            raise IndexError(f"There is no game {index}: {len(self)} were kept, counted from 0.")
        block, place = divmod(index % len(self), _GAMES_IN_A_BLOCK)
        match, data = self._block(block)[place]
        return expand(self._matches[match], GameRecord.FromString(data))

    def __repr__(self) -> str:
        return f"<{len(self)} replays>"

    def _block(self, number: int) -> list[tuple[str, bytes]]:
        if number == len(self._blocks):
            return self._newest
        return list(pickle.loads(zlib.decompress(self._blocks[number])))
