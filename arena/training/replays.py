"""Recorded games as examples to learn from."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from arena.errors import NotFound
from arena.replays.files import read_replays
from arena.replays.format import Replay
from arena.replays.playback import decisions, redeal
from arena.replays.verify import verify
from arena.sdk import Ending, View

__all__ = ["Example", "Payoff", "read_examples"]


class Payoff(NamedTuple):
    """How it turned out for the seat that moved."""

    points: int
    """What this hand scored: negative if the opponent won it, and 0 if nobody did."""
    won: bool | None
    """Whether it won the game; None in a draw."""
    ending: Ending


class Example(NamedTuple):
    view: View
    move: int
    outcome: Payoff


def read_examples(path: str | PathLike[str], bot: str | None = None) -> Iterator[Example]:
    """Every decision in a replay file, or those of the named bot. Each game is verified first."""
    found = bot is None
    for replay in read_replays(Path(path)):
        seats = [s for s, player in enumerate(replay["players"]) if bot in (None, player["name"])]
        found = found or bool(seats)
        if seats and replay["ending"] != Ending.WALKOVER:
            yield from _examples(replay, seats)
    if not found:
        raise NotFound(f"{path} has no game of a bot named {bot!r}.")


def _examples(replay: Replay, seats: list[int]) -> Iterator[Example]:
    verify(replay)
    game, ending, winner = redeal(replay), Ending(replay["ending"]), replay["winner"]
    for decision in decisions(replay, game):
        if (seat := decision.seat) in seats:
            hand = replay["hands"][decision.hand_number]
            points = hand["points"] if hand["winner"] == seat else -hand["points"]
            won = None if winner is None else winner == seat
            yield Example(View.of(game.hand), decision.move, Payoff(points, won, ending))
