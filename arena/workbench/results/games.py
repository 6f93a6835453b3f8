"""The games of a result, which are kept small, and can be saved or watched."""

import os
import pickle
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import SupportsIndex, overload

from arena.errors import ArenaError, NotFound
from arena.packaging.provenance import Provenance
from arena.presenters.text import counted
from arena.replays.files import write_replays
from arena.replays.format import MatchFacts, Replay, expand
from arena.workbench.arguments import type_checked
from arena.workbench.results.report import Report
from arena.workbench.results.viewer_page import ViewerPage
from referee.seats import winning_player
from referee.v1.game_pb2 import GameRecord

Selection = SupportsIndex | Iterable[SupportsIndex] | None
_MatchKey = tuple[str, str, str, str]  # two arenas can give their matches the same id
_GAMES_IN_A_BLOCK = 128


class KeptGames(Sequence[Replay]):
    """Each replay is made as it is read, from a compressed record of a few hundred bytes."""

    def __init__(self) -> None:
        self._matches: dict[_MatchKey, MatchFacts] = {}
        self._blocks: list[bytes] = []
        self._newest: list[tuple[_MatchKey, bytes]] = []

    def add(self, match: MatchFacts, record: GameRecord) -> None:
        first, second = (player["name"] for player in match.players)
        key = match.id, match.competition["name"] if match.competition else "", first, second
        self._matches[key] = match
        self._newest.append((key, record.SerializeToString()))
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
        return f"<{counted(len(self), 'replay')}>"

    def _block(self, number: int) -> list[tuple[_MatchKey, bytes]]:
        if number == len(self._blocks):
            return self._newest
        return list(pickle.loads(zlib.decompress(self._blocks[number])))


class RunFacts(Provenance):
    rules: dict[str, int | bool]


class GamesDocument(RunFacts):
    games: int
    hands: int
    seconds: float


class GamesReport(Report):
    """Where a method takes `games`, that is a place in `replays` (from 0) or several of them."""

    _document: GamesDocument

    def __init__(
        self, document: GamesDocument, games: KeptGames, duplicates: int | None = None
    ) -> None:
        """Only `load` has `duplicates`."""
        super().__init__(document if duplicates is None else {**document, "duplicates": duplicates})
        self._games, self._duplicates = games, duplicates

    @property
    def replays(self) -> Sequence[Replay]:
        """This has every game as a dictionary in the replay format.

        This raises ArenaError if the run had `keep_games=False`.
        """
        return self._kept()

    @property
    def seed(self) -> str:
        """This is the run's seed, with which the same games can be played again."""
        return self._document["seed"]

    def lost_by(self, bot: str) -> list[int]:
        """Return the indexes in `replays` of the games that the bot with this name lost."""
        names = [player["name"] for player in self._document["players"]]
        if bot not in names:
            raise NotFound(f"No bot here is called {bot}; their names are {', '.join(names)}.")
        return [
            place
            for place, (match, record) in enumerate(self._kept().records())
            if (won := winning_player(record)) is not None and match.players[1 - won]["name"] == bot
        ]

    @type_checked
    def save(self, path: str | os.PathLike[str], games: Selection = None) -> None:
        """Write the games to a replay file, which is compressed if its name ends in `.gz`.

        `games` is an index in `replays` or several of them. By default every game is written.
        """
        write_replays(path, self._chosen(games))

    def view(
        self, games: Selection = None, open: bool | None = None, analyse: bool | None = None
    ) -> ViewerPage:
        """Show up to 100 games in the replay viewer, and return a page that has a `save` method.

        `games` is an index in `replays` or several of them. A notebook shows the page below the
        cell, and anywhere else a browser is opened, unless `open` says otherwise. With `analyse`,
        the page marks mistakes and the chance of winning. By default it does so for up to 10 games.
        """
        from arena.local.each_game import analyses_for_page  # noqa: PLC0415 (numpy)
        from arena.viewer import MOST_GAMES, offline_page  # noqa: PLC0415 (Jinja)

        replays = list(islice(self._chosen(games), MOST_GAMES))
        analyses = analyses_for_page(replays, analyse)
        return ViewerPage(offline_page(replays, analyses=analyses)).shown(open)

    def _left_out(self) -> Iterator[str]:
        if count := self._duplicates:
            games = "1 duplicate game was" if count == 1 else f"{count} duplicate games were"
            yield f"{games} left out. Files that overlap, or runs with one seed, repeat games."

    def _kept(self) -> KeptGames:
        if self._document["games"] and not self._games:
            raise ArenaError("This result has no games, because it was made with keep_games=False.")
        return self._games

    def _chosen(self, games: Selection) -> Iterator[Replay]:
        kept = self._kept()
        if games is None:
            return iter(kept)
        places = list(games) if isinstance(games, Iterable) else [games]
        if not all(isinstance(place, SupportsIndex) for place in places):
            raise ArenaError(f"games is an index in replays or several of them, not {games!r:.60}.")
        return (kept[place.__index__()] for place in places)
