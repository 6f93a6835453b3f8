"""What every command that takes BOT says about it."""

from arena.cli.output import remark
from arena.packaging.spec import remarks_on


def point_out_samples(*bots: str) -> None:
    """Say so where a sample hides a file of the same name, or a path could mean two things."""
    for sentence in dict.fromkeys(each for bot in bots for each in remarks_on(bot)):
        remark(sentence)
