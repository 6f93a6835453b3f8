"""How moves are numbered, wherever a person reads or types the number of one."""

from typing import NamedTuple


class MoveNumber(NamedTuple):
    hand: int
    move: int

    def __str__(self) -> str:
        return f"hand {self.hand}, move {self.move}"


def move_number(hands_before: int, moves_before: int) -> MoveNumber:
    """Hands count from 1, and the moves of both seats count together from 1 in each hand.

    Every entry of a hand's `moves` is a move, so a turn is two: the draw and the discard. The draw
    that is forced after two passes has a number too, although no bot chose it.

    >>> str(move_number(0, 0))
    'hand 1, move 1'
    """
    return MoveNumber(hands_before + 1, moves_before + 1)
