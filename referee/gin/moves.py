"""A move is a small number: a card's id discards it, and KNOCK + its id knocks with it."""

from referee.gin.cards import NAMES, Card, MalformedCard

KNOCK = 52
PASS = 104
TAKE = 105
STOCK = 106

MOVE_NAMES = (*NAMES, *(f"knock {name}" for name in NAMES), "pass", "take", "stock")
_BY_NAME = {name: move for move, name in enumerate(MOVE_NAMES)}


class MalformedMove(ValueError):
    """The text names no move."""


class IllegalMove(Exception):
    """A well-formed move that the rules do not allow now."""


def parse_move(text: str) -> int:
    """The move written as in a replay: `pass`, `take`, `stock`, `KD` or `knock KD`."""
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
