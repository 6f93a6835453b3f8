"""A bot as an author would write it, with room for a mistake."""

BOT = """\
from arena.sdk import Bot, deadwood

class Mine(Bot):
    def take_upcard(self, view):
        return deadwood(view.hand + view.upcard) < deadwood(view.hand)

    def discard(self, view):
        {line}
        return min(view.legal_discards, key=lambda card: deadwood(view.hand - card))
"""


def write_bot(folder, line="pass", name="mine.py", before="", after=""):
    """A sound bot, with `line` run before each discard."""
    (folder / name).write_text(before + BOT.format(line=line) + after, encoding="utf-8")
    return name
