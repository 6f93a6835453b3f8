"""The log of an upload that hangs says where, in every built-in runtime."""

import re

import pytest

from referee.clock import Clock
from tests.end_to_end.uploads.entrants import SAMPLES
from tests.server.sandbox.uploads import against_simple, archive, python_bot


def sample(folder, file, hang):
    source = (SAMPLES / folder / file).read_text()
    source = re.sub(r"(if \(!?phase)", rf"{hang}\n\1", source, count=1)
    return archive((SAMPLES / folder / "bot.toml").read_text(), {file: source})


HANGS = {
    "python": (python_bot("while True: pass"), r'mine\.py", line 11, in take_upcard'),
    "one call": (python_bot("max(range(10**15))"), r'mine\.py", line 11 in take_upcard'),
    "java": (sample("java", "Bot.java", "while (hand != null) {}"), r"\(Bot\.java:14\)"),
    "node": (sample("javascript", "bot.js", "while (hand) hand.join();"), r"bot\.js:14:"),
}


@pytest.mark.parametrize("kind", HANGS)
def test_the_log_has_the_file_and_the_line(arena, kind):
    upload, place = HANGS[kind]
    [record], log = against_simple(arena.sandbox(), upload, clock=Clock(bank=1))
    assert "ran out of time" in record.reason
    assert len(re.findall(place, log.text)) == 1, log.text
