import json
import os
import select
import subprocess
from contextlib import contextmanager

import pytest

from arena.replays.files import read_replays
from tests.workbench.own_bot import write_bot
from tools.harness.command import ARENA, run


@contextmanager
def at_a_terminal(folder, *words):
    """Yield the process, and a function that types a line and reads up to the given text."""
    ours, theirs = pytest.importorskip("pty").openpty()
    process = subprocess.Popen(
        [*ARENA, *words], cwd=folder, stdin=theirs, stdout=theirs, stderr=theirs
    )

    def exchange(typed, awaited):
        os.write(ours, typed.encode())
        heard = b""
        while awaited.encode() not in heard:
            assert select.select([ours], [], [], 60)[0], heard
            heard += os.read(ours, 4096)
        return heard.decode()

    try:
        yield process, exchange
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)


def test_a_breakpoint_stops_with_no_clock_and_quitting_ends_the_run(tmp_path):
    bot = write_bot(tmp_path, "breakpoint()")
    words = "play", "simple", bot, "--debug", "--seed", "1"
    with at_a_terminal(tmp_path, *words) as (process, exchange):
        assert "mine.py(9)discard()" in exchange("", "(Pdb) ")
        assert "(11, inf)" in exchange("p len(view.hand), view.time_left\n", "inf)")
        exchange("c\n", "discard()")
        exchange("q\n", "0 games")
        assert process.wait(30) == 130


def test_a_crash_opens_the_debugger_where_it_happened(tmp_path):
    bot = write_bot(tmp_path, "clue = 6 * 7; {}[0]")
    words = "play", bot, "simple", "--debug", "--games", "2", "--seed", "1"
    with at_a_terminal(tmp_path, *words) as (process, exchange):
        assert "KeyError" in exchange("", "(Pdb) ")
        exchange("p clue\n", "42")
        exchange("c\n", "discard()")
        exchange("q\n", "1 game,")
        assert process.wait(30) == 130


@pytest.mark.slow
def test_debugging_plays_and_records_the_same_games_and_keeps_json_clean(tmp_path):
    bots = [write_bot(tmp_path, "print('thinking')", name) for name in ("mine.py", "other.py")]
    words = "play", *bots, "random", "--games", 2, "--seed", 1, "--json", "--out", "games.jsonl"

    def played(*more):
        scores = json.loads(run(tmp_path, *words, *more).stdout)["pairs"]
        games = list(read_replays(tmp_path / "games.jsonl"))
        moves = [[hand["moves"] for hand in game["hands"]] for game in games]
        return scores, moves, [(game["players"], game["printed"]) for game in games]

    assert played("--debug") == played()


def test_a_broken_bot_on_either_side_is_explained(tmp_path):
    (tmp_path / "empty.py").write_text("")
    for bots in (["empty.py", "simple"], [write_bot(tmp_path), "empty.py"]):
        done = run(tmp_path, "play", *bots, "--debug")
        assert done.returncode == 1 and "Traceback" not in done.stderr
        assert done.stderr.splitlines()[1].startswith("empty.py has no Bot class")
