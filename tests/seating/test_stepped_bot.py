"""A bot that is asked for one move at a time forfeits as it would before a referee."""

from contextlib import closing
from math import inf
from pathlib import Path

import pytest

from arena.local.bot_log import TerminalLog
from arena.local.launch import launch_stepped
from arena.packaging.spec import prepared
from arena.replays.files import read_replays
from arena.seating.pipe import BotFailed
from arena.seating.table_loop import dealt_table
from arena.workbench import play
from arena.workbench.checking.drills import DRILLS, run_drills
from referee.clock import NO_CLOCK, Clock
from referee.gin.events import Ending
from referee.gin.rules import Rules
from tools.harness.command import run_here

BOT = """
import os, time
from arena.sdk import Bot

class Mine(Bot):
    def take_upcard(self, view):
        time.sleep({seconds})
        os._exit(3)

    discard = take_upcard
"""
SHORT = Clock(0.0, 0.05)


@pytest.mark.parametrize(
    ("seconds", "clock", "ending", "reason"),
    [
        (0, NO_CLOCK, Ending.CRASH, "exited with code 3"),
        (0.1, SHORT, Ending.TIMEOUT, SHORT.timeout_reason),
        (600, SHORT, Ending.TIMEOUT, SHORT.timeout_reason),
    ],
    ids=["it dies in time", "it dies after its time is up", "it hangs"],
)
def test_a_bot_that_never_answers(tmp_path, seconds, clock, ending, reason):
    (tmp_path / "mine.py").write_text(BOT.format(seconds=seconds))
    table = dealt_table(1, 0, bytes(32), Rules(), clock, "game")
    with (
        prepared(tmp_path / "mine.py") as spec,
        closing(launch_stepped(spec, TerminalLog("mine"))) as bot,
    ):
        bot.sit(table, table.game.hand.turn, Rules(), clock)
        reply = bot.ask(table)
    assert (reply.ending, reply.fault) == (ending, reason)


@pytest.fixture
def quitter(tmp_path):
    """It says that it cannot go on, and then waits."""
    (folder := tmp_path / "quitter").mkdir()
    script = Path(__file__).with_name("bots") / "plain.py"
    (folder / "bot.toml").write_text(f"runtime = 'python'\nrun = ['python', '{script}']")
    return f"{folder}:fault=give_up"


@pytest.mark.parametrize("option", [("--tables", 1), ("--debug",)])
def test_a_bot_that_cannot_play_stops_the_run(tmp_path, quitter, option):
    done = run_here(tmp_path, "play", "simple", quitter, "--games", 2, "--seed", 1, *option)
    assert (done.returncode, done.stderr.splitlines()[-1]) == (1, "quitter: I cannot go on.")


def test_a_bot_that_gives_up_one_drill_is_given_the_others(quitter):
    with prepared(quitter) as spec, closing(launch_stepped(spec, TerminalLog("quitter"))) as bot:
        results = list(run_drills(bot, Clock()))
    assert len(results) == len(DRILLS)
    faults = {result.fault.partition(",")[0] for result in results if result.fault}
    assert faults == {"gave up (I cannot go on)"}


def program(folder, code):
    (folder / "b.py").write_text(code)
    (folder / "bot.toml").write_text("runtime = 'python'\nrun = ['python', 'b.py']")
    return folder


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_last_words_need_no_end_of_line(tmp_path, capsys, stream):
    program(tmp_path, f"import sys; sys.{stream}.write('no weights')")
    with prepared(tmp_path) as spec, pytest.raises(BotFailed, match="exited with code 0"):
        launch_stepped(spec, TerminalLog("mine")).start()
    assert capsys.readouterr().err == "[mine] no weights\n"


STRICT_JSON = """
import json, sys
print('{"tables": 1}', flush=True)
for line in sys.stdin:
    message = json.loads(line, parse_constant=sys.exit)
    if message["type"] == "request":
        print(json.dumps({"table": message["table"], "move": message["legal"][-1]}), flush=True)
"""


def test_endless_time_for_a_move_is_still_json(tmp_path):
    bot, out = program(tmp_path, STRICT_JSON), tmp_path / "games.jsonl"
    play(bot, "simple", games=1, seed=1, tables=1, move_time=inf, out=out)
    [replay] = read_replays(out)
    assert (replay["ending"], replay["clock"]) == ("target", None)
