"""Running `arena` as a user does, and bots for it to run."""

import json
import subprocess
import sys

ARENA = [sys.executable, "-m", "arena"]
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


def arena(folder, *words, **how):
    how = how or {"stdin": subprocess.DEVNULL}
    command = [*ARENA, *map(str, words)]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", **how)


def document(folder, *words, code=0):
    done = arena(folder, *words, "--json")
    assert done.returncode == code, done.stderr
    return json.loads(done.stdout)


def refusal(folder, *words):
    done = arena(folder, *words)
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    return done.stderr
