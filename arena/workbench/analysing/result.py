"""What `analyse` returns, and how it reads."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import Any

from arena.analysis.explanations import subject_for
from arena.analysis.mistakes import KINDS
from arena.errors import ArenaError, NotFound
from arena.local.judge import analysed
from arena.presenters.text import as_argument, counted
from arena.replays.format import Replay
from arena.replays.numbering import MoveNumber
from arena.terminal import Grid, Part
from arena.viewer import offline_page
from arena.workbench.analysing.figures import AnalysisDocument, BotTotals, FoundMove
from arena.workbench.results.report import Report
from arena.workbench.results.viewer_page import ViewerPage


class AnalysisResult(Report):
    """An AnalysisResult holds the mistakes that `analyse` found, and prints the worst of them.

    Its lists have the keys of the command's JSON, and `pandas.DataFrame` takes any of them.
    """

    _document: AnalysisDocument

    def __init__(
        self,
        document: AnalysisDocument,
        read: Callable[[], Iterator[Replay]],
        file: Path | None,
        top: int,
    ) -> None:
        super().__init__(document)
        self._read, self._file, self._top = read, file, top

    @property
    def bots(self) -> list[dict[str, Any]]:
        """This has each bot's totals as a dictionary, with the lowest cost per game first."""
        return list(map(dict, deepcopy(self._document["bots"])))

    @property
    def mistakes(self) -> list[dict[str, Any]]:
        """This has a dictionary for each mistake that was kept, with the worst first."""
        return list(map(dict, self._document["mistakes"]))

    @property
    def decisions(self) -> list[dict[str, Any]]:
        """This has a dictionary for every decision, in the order of play.

        This raises ArenaError unless `analyse` was called with `every_move=True`.
        """
        if "decisions" not in self._document:
            raise ArenaError("Only the mistakes were kept. Call analyse with every_move=True.")
        return list(map(dict, self._document["decisions"]))

    def view(self, mistake: int = 1, open: bool | None = None) -> ViewerPage:
        """Show the replay viewer at the mistake with this number. The worst is number 1.

        A notebook shows the page below the cell, and anywhere else a browser is opened, unless
        `open` says otherwise.
        """
        mistakes = self._document["mistakes"]
        if not 1 <= mistake <= len(mistakes):
            raise NotFound(f"There is no mistake {mistake}: {len(mistakes)} are listed, from 1.")
        found = mistakes[mistake - 1]
        replay = next(islice(self._read(), found["place"] - 1, None), None)
        if replay is None or replay["id"] != found["game"]:
            raise NotFound("The games have changed since they were analysed. Analyse them again.")
        start = MoveNumber(found["hand"], found["move"])
        return ViewerPage(offline_page([replay], True, [analysed(replay)], start)).shown(open)

    def parts(self) -> Iterator[Part]:
        document = self._document
        for rules, games in document["other_rules"].items():
            yield (
                "Take this as a rough guide. The judge was not trained for a target, limit or "
                f"bonus as high as in {counted(games, 'game')} here ({rules})."
            )
            yield ""
        if document.get("decisions"):
            yield _every_move(document["decisions"])
            yield ""
        if document["bots"]:
            yield from self._worst()
            yield "What each bot's mistakes cost, per game:"
            yield _totals(document["bots"])
            yield ""
            yield "A cost is the chance of winning the game that a move gave away, judged only"
            yield "from what its seat could see. The last column is a share of the bot's moves."
        for row in document["bots"]:
            if row["forfeits"]:
                forfeited = counted(row["forfeits"], "game")
                yield f"{row['bot']} forfeited {forfeited}. Only the moves before that are counted."
        if walkovers := document["walkovers"]:
            yield f"Left out, because no cards were dealt: {counted(walkovers, 'walkover')}."
        yield f"{counted(document['games'], 'game')}, judged by champion ({document['judge']})"

    def _worst(self) -> Iterator[str]:
        found = sum(row["mistakes"] for row in self._document["bots"])
        shown = self._document["mistakes"][: self._top]
        if not shown:
            yield "No move was clearly worse than the best one."
        elif len(shown) < found:
            yield f"The worst {len(shown)} of {found:,} mistakes:"
        else:
            yield f"{counted(found, 'mistake').capitalize()}, the worst first:"
        yield ""
        for number, mistake in enumerate(shown, 1):
            indent = " " * len(label := f"{number}. ")
            yield label + _headline(mistake)
            held = "held {cards}, with {stock_size} in the stock.".format_map(mistake)
            yield f"{indent}{subject_for(mistake['bot'])} {held}"
            yield indent + mistake["explanation"]
            yield f"{indent}See it with: {self._how_to_see(number, mistake)}"
            yield ""

    def _how_to_see(self, number: int, mistake: FoundMove) -> str:
        if self._file is None:
            return f".view({number})"
        where = "--game {place} --hand {hand} --move {move}".format_map(mistake)
        return f"arena replay view {as_argument(self._file)} {where}"


def _headline(mistake: FoundMove) -> str:
    where = MoveNumber(mistake["hand"], mistake["move"])
    chance, cost = mistake["chance"], mistake["cost"]
    return (
        f"{mistake['bot']} gave away {_cost(cost)} in game {mistake['place']}, {where} "
        f"(from {chance:.1%} to {chance - cost:z.1%})."
    )


def _every_move(decisions: list[FoundMove]) -> Grid:
    return Grid(
        [">Game", ">Hand", ">Move", "Bot", "Played", "Best", ">Chance", ">Cost", "Mistake"],
        [
            [
                *itemgetter("place", "hand", "move", "bot", "played", "best")(each),
                f"{each['chance']:.1%}",
                _cost(each["cost"]) if each["cost"] else "",
                "yes" if each["mistake"] else "",
            ]
            for each in decisions
        ],
        tight=True,
    )


def _totals(bots: list[BotTotals]) -> Grid:
    return Grid(
        ["Bot", ">Games", *(f">{kind.capitalize()}" for kind in KINDS), ">Total", ">Mistakes"],
        [
            [
                row["bot"],
                row["games"],
                *(f"{row['cost_by_kind'][kind]:.1%}" for kind in KINDS),
                f"{row['cost_per_game']:.1%}",
                f"{row['mistake_rate']:.1%}",
            ]
            for row in bots
        ],
    )


def _cost(cost: float) -> str:
    return f"{cost:.{1 if cost >= 0.01 else 2}%}"
