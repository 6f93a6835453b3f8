"""A result that holds games, which can be saved or watched."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, SupportsIndex

from arena.errors import ArenaError, NotFound
from arena.replays.files import as_line, writing
from arena.replays.format import Replay
from arena.workbench.kept_games import KeptGames
from arena.workbench.report import Report
from arena.workbench.viewer_page import ViewerPage
from referee.seats import winning_player

Selection = SupportsIndex | Iterable[SupportsIndex] | None


class GamesReport(Report):
    """Where a method takes `games`, that is a place in `replays` (from 0) or several of them."""

    def __init__(self, document: dict[str, Any], games: KeptGames) -> None:
        super().__init__(document)
        self._games = games

    @property
    def replays(self) -> Sequence[Replay]:
        """This has every game as a dictionary in the replay format.

        This raises ArenaError if the run had `keep_games=False`.
        """
        return self._kept()

    @property
    def seed(self) -> str:
        """This is the run's seed, with which the same games can be played again."""
        return str(self._document["seed"])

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

    def save(self, path: str | os.PathLike[str], games: Selection = None) -> None:
        """Write the games to a replay file, which is compressed if its name ends in `.gz`.

        `games` is an index in `replays` or several of them. By default every game is written.
        """
        replays = self._chosen(games)
        with writing(Path(path)) as write:
            for replay in replays:
                write(as_line(replay))

    def view(
        self, games: Selection = None, open: bool | None = None, analyse: bool | None = None
    ) -> ViewerPage:
        """Show up to 100 games in the replay viewer, and return a page that has a `save` method.

        `games` is an index in `replays` or several of them. A notebook shows the page below the
        cell, and anywhere else a browser is opened, unless `open` says otherwise. With `analyse`,
        the page marks mistakes and the chance of winning. By default it does so for up to 10 games.
        """
        from arena.viewer import MOST_GAMES, offline_page
        from arena.workbench.each_game import analyses_for_page

        replays = list(islice(self._chosen(games), MOST_GAMES))
        analyses = analyses_for_page(replays, analyse)
        return ViewerPage(offline_page(replays, analyses=analyses)).shown(open)

    def _kept(self) -> KeptGames:
        if self._document["games"] and not self._games:
            raise ArenaError("This result has no games, because it was made with keep_games=False.")
        return self._games

    def _chosen(self, games: Selection) -> Iterator[Replay]:
        kept = self._kept()
        if games is None:
            return iter(kept)
        places = games if isinstance(games, Iterable) else [games]
        return (kept[place.__index__()] for place in places)
