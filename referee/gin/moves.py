"""A move is a small number: a card's id discards it, and KNOCK + its id knocks with it."""

from referee.gin.cards import NAMES, Card, MalformedCard

KNOCK = 52
"""The move `KNOCK + id` discards that card and knocks. The id alone only discards it."""
PASS = 104
"""This move declines the first upcard of a hand."""
TAKE = 105
"""This move takes the upcard."""
STOCK = 106
"""This move draws from the stock."""

MOVE_NAMES = (*NAMES, *(f"knock {name}" for name in NAMES), "pass", "take", "stock")
"""`MOVE_NAMES[move]` is a move as a replay writes it, such as `take`, `KD` or `knock KD`."""
_BY_NAME = {name: move for move, name in enumerate(MOVE_NAMES)}


class MalformedMove(ValueError):
    """The text names no move."""


class IllegalMove(Exception):
    """This is raised for a move that the rules do not allow in the position."""


def parse_move(text: str) -> int:
    """Return the number of a move that is written as `pass`, `take`, `stock`, `KD` or `knock KD`.

    Any other text raises ValueError.
    """
    if (move := _BY_NAME.get(text)) is not None:
        return move
    try:
        match text.lower().split():
            case ["pass" | "take" | "stock" as word]:
                return _BY_NAME[word]
            case ["knock", card]:
                return KNOCK + Card(card).id
            case [card]:
                return Card(card).id
    except MalformedCard:
        pass
    raise MalformedMove(f"{text[:40]!r} is not a move; write pass, take, stock, KD or knock KD")
