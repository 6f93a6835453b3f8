"""The result of `compare`, as people read it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from arena.terminal import Grid, Part
from arena.workbench.comparing.figures import Figures, Gain
from arena.workbench.results.games import GamesReport, RunFacts
from arena.workbench.results.report import plot_intervals

if TYPE_CHECKING:
    from matplotlib.axes import Axes

ESTIMATE = "{elo:+z.0f} Elo (95%: {low:+z.0f} to {high:+z.0f}) after {games} games"
_VERDICTS = {
    "better": "{new} is better than {old}.",
    "not better": "{new} is not better than {old} by as much as {bounds[1]:g} Elo.",
    "worse": "{new} is worse than {old}.",
    "no difference": "No difference: {new} and {old} came out even in every pair of games.",
    "undecided": "It is undecided whether {new} is better than {old}; that takes more games.",
}
_HEAD_TO_HEAD = (
    "Win rate with the luck taken out: {score:.1%} ± {stderr:.1%} (one standard error)",
    "As played: {wins} won, {losses} lost, {draws} drawn; {seconds:.1f} s, seed {seed}",
)
_AGAINST = (
    "Win rates have the luck taken out, and ± is one standard error of their difference.",
    "Each bot played {games_each} games against each opponent; {seconds:.1f} s, seed {seed}",
)
_FORFEITS = "Forfeits, counted as losses: {new} {forfeits[new]}, {old} {forfeits[old]}"
_LOPSIDED = 0.01  # this near 0 or 1, a tiny change in a win rate is hundreds of Elo


class CompareDocument(Figures, RunFacts):
    new: str
    old: str
    luck_model: str
    seconds: float


class CompareResult(GamesReport):
    """A CompareResult holds the verdict, the figures and the games of `compare`."""

    _document: CompareDocument

    @property
    def verdict(self) -> str:
        """This is "better", "not better", "worse", "no difference" or "undecided".

        The verdict is about the new bot. "not better" means that any gain is below the higher of
        the bounds, and "no difference" means that the bots came out even on every deal.
        """
        return self._document["verdict"]

    @property
    def elo(self) -> float:
        """This is the new bot's estimated gain over the old one in Elo, which is negative for a
        loss.
        """
        return self._document["elo"]

    @property
    def interval(self) -> tuple[float, float]:
        """These are the lower and upper ends of the 95% interval of `elo`."""
        return self._document["low"], self._document["high"]

    def plot(self, axes: "Axes | None" = None) -> "Axes":
        """Draw the gain against each opponent with its 95% interval, and return the matplotlib
        axes.
        """
        rows = [(name, gain["low"], gain["elo"], gain["high"]) for name, gain in self._gains()]
        label = "Elo gain of {new} over {old}, with its 95% interval".format_map(self._document)
        axes = plot_intervals(rows, label, axes)
        axes.axvline(0, color="grey", linewidth=1)
        return axes

    def parts(self) -> Iterator[Part]:
        document = self._document
        if not document["games"]:
            yield "The run was stopped before it had any result."
            return
        is_against = "against" in document
        yield _VERDICTS[self.verdict].format_map(document)
        yield ESTIMATE.format_map(document)
        if is_against:
            headings = ["Against", ">New wins", ">Old wins", ">Difference", ">Elo", ">95% interval"]
            yield from ("", Grid(headings, [_cells(*row) for row in self._gains()]), "")
        yield from (
            line.format_map(document) for line in (_AGAINST if is_against else _HEAD_TO_HEAD)
        )
        if any(document["forfeits"].values()):
            others = ", their opponents {forfeits[opponents]}" if is_against else ""
            yield (_FORFEITS + others).format_map(document)
        yield from self._cautions()

    def _cautions(self) -> Iterator[str]:
        document, (low, high) = self._document, self.interval
        scores = document.get("score"), document.get("new_score"), document.get("old_score")
        if any(min(score, 1 - score) < _LOPSIDED for score in scores if score is not None):
            yield "A win rate is close to 0% or 100%, so do not rely on the figures in Elo."
        elif self.verdict == "undecided" and (low > 0 or high < 0):
            yield "The interval leaves out zero, but it can mislead in a short or stopped run."

    def _gains(self) -> list[tuple[str, Gain]]:
        """Against each opponent."""
        document = self._document
        if "against" not in document:
            return [(document["old"], document)]
        overall = [("overall", document)] if len(document["against"]) > 1 else []
        return [*((row["opponent"], row) for row in document["against"]), *overall]


def _cells(opponent: str, gain: Gain) -> list[str]:
    cells = (
        "{new_score:.1%}",
        "{old_score:.1%}",
        "{difference:+z.1%} ± {stderr:.1%}",
        "{elo:+z.0f}",
        "{low:+z.0f} to {high:+z.0f}",
    )
    return [opponent, *(cell.format_map(gain) for cell in cells)]
