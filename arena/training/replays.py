"""Recorded games as examples to learn from."""

from collections.abc import Iterator
from os import PathLike
from typing import NamedTuple

from arena.errors import NotFound
from arena.replays.files import read_replays
from arena.replays.format import Replay
from arena.replays.playback import decisions, redeal
from arena.replays.selecting import seats_named
from arena.replays.verify import verify
from arena.sdk import CardSet, Ending, View

__all__ = ["Example", "Payoff", "read_examples"]


class Payoff(NamedTuple):
    """How it turned out for the seat that moved."""

    points: int
    """What this hand scored: negative if the opponent won it, and 0 if nobody did."""
    won: bool | None
    """Whether it won the game; None in a draw."""
    ending: Ending


class _Triple(NamedTuple):
    view: View
    move: int
    outcome: Payoff


class Example(_Triple):
    """It unpacks as `view, move, outcome`, and has the rest as attributes only."""

    game_id: str = ""
    hand_number: int = 0
    move_number: int = 0
    """Both count from 1, as in `arena replay show` and the viewer."""
    bot: str = ""
    opponent_bot: str = ""
    opponent_hand: CardSet = CardSet()
    """All ten of the opponent's cards, most of which the view hides."""


def read_examples(path: str | PathLike[str], bot: str | None = None) -> Iterator[Example]:
    """Every decision in a replay file, or those of the named bot. Each game is verified first."""
    for examples in examples_by_game(path, bot):
        yield from examples


def examples_by_game(path: str | PathLike[str], bot: str | None) -> Iterator[list[Example]]:
    found = bot is None
    for replay in read_replays(path):
        seats = [0, 1] if bot is None else seats_named(replay, bot)
        found = found or bool(seats)
        if seats and replay["ending"] != Ending.WALKOVER:
            yield list(_examples(replay, seats))
    if not found:
        raise NotFound(f"{path} has no game of a bot named {bot!r}.")


def _examples(replay: Replay, seats: list[int]) -> Iterator[Example]:
    verify(replay)
    game, ending, winner = redeal(replay), Ending(replay["ending"]), replay["winner"]
    bots = [player["name"] for player in replay["players"]]
    for decision in decisions(replay, game):
        if (seat := decision.seat) in seats:
            hand = replay["hands"][decision.hand_number]
            points = hand["points"] if hand["winner"] == seat else -hand["points"]
            won = None if winner is None else winner == seat
            example = Example(View.of(game.hand), decision.move, Payoff(points, won, ending))
            example.game_id = replay["id"]
            example.hand_number, example.move_number = decision.number
            example.bot, example.opponent_bot = bots[seat], bots[1 - seat]
            example.opponent_hand = CardSet.from_mask(game.hand.cards[1 - seat])
            yield example
