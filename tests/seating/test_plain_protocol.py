"""The plain protocol, as docs/other-languages.md promises it."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from arena.packaging.spec import prepared
from referee.gin.rules import Rules
from tests.seating.bots.entrants import Entrant, direct, endings, packed, plain, play, stdio

DOC = (Path(__file__).parents[2] / "docs/other-languages.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", DOC, re.MULTILINE | re.DOTALL)


def moves(records):
    return [
        [list(record.scores), *((hand.moves, list(hand.melds)) for hand in record.hands)]
        for record in records
    ]


@pytest.fixture(scope="module")
def transcript():
    bot = plain(transcript="yes", tables="3.0")
    play(bot, direct(), games=12, rules=Rules(target=50))
    return [line for line in bot.output.splitlines() if line.startswith("{")]


def test_the_bot_in_the_manual_plays(tmp_path):
    (tmp_path / "mybot").mkdir()
    (tmp_path / "mybot/bot.toml").write_text(blocks("toml")[0])
    (tmp_path / "mybot/bot.js").write_text(blocks("js")[0])
    command = [sys.executable, "-m", *blocks("sh")[0].split(), "--json"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    report = json.loads(done.stdout)
    assert report["games"] == 4
    assert {row["bot"]: row["forfeits"] for row in report["standings"]} == {"mybot": 0, "random": 0}


def test_real_lines_have_the_fields_that_the_manual_shows(transcript):
    def shapes(value):
        if isinstance(value, dict):
            return {tuple(value)} | shapes(list(value.values()))
        return set().union(*map(shapes, value)) if isinstance(value, list) else set()

    hello, *shown = map(json.loads, blocks("json"))
    assert hello["type"] == "hello"
    assert shapes([json.loads(line) for line in transcript]) == shapes(shown)


def test_lines_can_be_read_with_a_regular_expression(transcript):
    for line in transcript:
        assert " " not in re.sub(r'"[^"]*"', "", line)
        message = json.loads(line)
        assert message["type"] == "start" or list(message)[-1] == "events"


def test_a_bot_gets_the_tables_it_asks_for_and_no_more(transcript):
    open_tables, most = set(), 0
    for message in map(json.loads, transcript):
        if message["type"] == "start":
            open_tables.add(message["table"])
        assert message["table"] in open_tables
        if message["type"] == "end":
            open_tables.remove(message["table"])
        most = max(most, len(open_tables))
    assert (most, open_tables) == (3, set())


def test_answers_may_be_typed_loosely():
    loose, exact = play(plain(fault="loose"), plain()), play(plain(), plain())
    assert moves(loose) == moves(exact)


@pytest.mark.parametrize("preset", ["standard", "oklahoma", "hollywood"])
def test_a_python_bot_plays_the_same_games_on_every_wire(preset):
    rules = Rules.preset(preset).changed({"knock_limit": 30, "target": 20})
    bots = [kind("observer.py") for kind in (direct, stdio, packed)]
    first, *others = (play(bot, plain(tables="8"), games=8, rules=rules) for bot in bots)
    assert endings(first) == ["target"] * 8
    for bot, records in zip(bots[1:], others, strict=True):
        assert moves(records) == moves(first)
        assert sorted(bot.output.splitlines()) == sorted(bots[0].output.splitlines())
    assert bots[1].output.count("heard") == 8
    assert preset == "oklahoma" or "held back a meld" in bots[1].output


@pytest.mark.parametrize("kind", [direct, packed, plain])
def test_one_process_plays_match_after_match(kind):
    bot = kind()
    kept = bot()
    try:
        for _ in range(3):
            assert endings(play(lambda: _Borrowed(kept), plain())) == ["target", "target"]
    finally:
        kept.close()
    assert (len(bot.pids), bot.faults, bot.survivors()) == (1, [], [])


class _Borrowed:
    """A supervisor that outlives the run."""

    def __init__(self, supervisor):
        self.start, self.play = supervisor.start, supervisor.play

    def close(self):
        pass


@pytest.mark.parametrize("sample", ["javascript", "java"])
def test_the_samples_beat_random(sample):
    with prepared(sample) as spec, prepared("random") as random:
        records = play(Entrant(spec), Entrant(random), games=10, rules=Rules())
    assert endings(records) == ["target"] * 10
    assert sum(record.winner == record.number % 2 for record in records) >= 9
