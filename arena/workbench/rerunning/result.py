"""What `arena replay rerun` found, and how it reads."""

from collections.abc import Iterator
from typing import TypedDict

from arena.presenters.text import counted
from arena.terminal import Part
from arena.workbench.results.report import Report

_CHANGES_SHOWN = 20


class Answer(TypedDict):
    """One decision, then and now. Hands and moves count from 1."""

    game: str
    hand: int
    move: int
    cards: str
    upcard: str
    stock_size: int
    recorded: str | None
    """None where the game was forfeited."""
    now: str | None
    fault: str | None
    """Why the bot would forfeit now."""


class RerunDocument(TypedDict):
    bot: str
    seat: str
    games: int
    decisions: int
    different: int
    faults: int
    changes: list[Answer]


class RerunResult(Report):
    _document: RerunDocument

    def parts(self) -> Iterator[Part]:
        document = self._document
        shown = sorted(document["changes"], key=lambda change: not change["fault"])[:_CHANGES_SHOWN]
        for change in shown:
            yield "Game {game}, hand {hand}, move {move}".format_map(change)
            yield "  holding {cards}; upcard {upcard}, {stock_size} in the stock".format_map(change)
            now = change["now"] or f"forfeits: it {change['fault']}"
            yield f"  then {change['recorded'] or 'forfeited'}, now {now}"
        if more := document["different"] + document["faults"] - len(shown):
            yield f"… and {more} more; --game picks one game."
        yield (
            f"{document['bot']} in seat {document['seat']}: {counted(document['games'], 'game')}, "
            f"{counted(document['decisions'], 'decision')}, "
            f"{document['different']} made otherwise, {document['faults']} forfeited."
        )
