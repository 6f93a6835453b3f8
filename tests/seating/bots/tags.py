import re


def untagged(printed):
    """A bot's lines without the game, hand and move that the arena put in front of them."""
    return re.sub(r"^\[(game|hand|at the end)[^\]]*\] ", "", printed, flags=re.MULTILINE)
