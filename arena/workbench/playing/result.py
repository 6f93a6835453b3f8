"""The result of `play`, as people read it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from google.protobuf.json_format import ParseDict

from arena.local.scoreboard import Scores
from arena.presenters import standings
from arena.presenters.text import counted
from arena.terminal import Part
from arena.v1.things_pb2 import Results
from arena.workbench.results.games import GamesReport, RunFacts
from arena.workbench.results.report import plot_intervals

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class PlayDocument(Scores, RunFacts):
    pass


class PlayResult(GamesReport):
    """A PlayResult holds the standings and the games of `play`. It prints as a table."""

    @property
    def standings(self) -> list[dict[str, Any]]:
        """This has a dictionary for each bot, with the best bot first.

        Its keys include `bot`, `wins`, `losses`, `draws`, `forfeits`, `rating`, `low` and `high`.
        """
        return list(self.to_dict()["standings"])

    def plot(self, axes: "Axes | None" = None) -> "Axes":
        """Draw each bot's rating with its 95% interval, and return the matplotlib axes."""
        rows = [(row["bot"], row["low"], row["rating"], row["high"]) for row in self.standings]
        return plot_intervals(rows, "Rating, with its 95% interval", axes)

    def parts(self) -> Iterator[Part]:
        scores = ParseDict(self.to_dict(), Results(), ignore_unknown_fields=True)
        if luck := self._document.get("luck"):
            scores.competition.luck = str(luck)
            scores.competition.luck_model = str(self._document.get("luck_model"))
        yield from standings.in_a_terminal(scores, more=True)
        yield ""
        games, hands = self._document["games"], self._document["hands"]
        played = f"{counted(games, 'game')}, {counted(hands, 'hand')}"
        seed = f", seed {self.seed}" if self.seed else ""
        yield f"{played}, {self._document['seconds']:.1f} s{seed}"
        yield from self._left_out()
