"""A bot that hangs is found by its trial, is told where, and does not hold up a tournament."""

import re
from contextlib import closing
from functools import partial

import pytest

from arena.local.launch import launch
from arena.local.trial import play_trial
from arena.packaging.spec import prepared
from arena.seating.pipe import BotFailed
from referee.clock import Clock
from tests.end_to_end.faults.staging import terms
from tests.end_to_end.uploads.entrants import after_its_trial, python_file
from tests.server.sandbox.uploads import Log, python_source
from tools.harness.running import Arena
from tools.harness.waiting import eventually

LATE = """
    def knock(self, view, discard):
        while max(view.scores) >= 60:
            pass
        return True
"""


def test_the_trial_finds_a_hang_late_in_a_game_and_stops_at_the_first(tmp_path):
    (file := tmp_path / "late.py").write_text(python_source() + LATE)
    log = Log()
    with prepared(str(file)) as spec:
        games = play_trial("late", partial(launch, spec, log), Log(), Clock(bank=1))
        with closing(games), pytest.raises(BotFailed, match="ran out of time"):
            list(games)
    assert len(re.findall(r'late\.py", line \d+, in knock', log.text + log.faults)) == 1


@pytest.fixture(scope="module")
def hosted(tmp_path_factory):
    with Arena(folder := tmp_path_factory.mktemp("arena"), "--trust-uploads") as running:
        mended = folder / "mended"
        hang = f"Mine.acted = False\nwhile not os.path.exists({str(mended)!r}): time.sleep(0.1)"
        running.json("submit", "stuck", python_file(folder, after_its_trial(hang)))
        running.json("submit", "sound", python_file(folder))
        yield running


def rows(arena, name):
    return {row.bot: row for row in arena.results(name).standings}


@pytest.mark.parametrize("opponent", ["sound", "simple"])
def test_withdrawing_it_ends_its_running_match(hosted, opponent):
    name = f"against-{opponent}"
    hosted.create("tournament", name, "stuck", opponent, games=20, **terms(100, bank=3600))
    eventually(lambda: hosted.status().running)
    assert f"{name} should end in about" in hosted.run("status").stdout
    hosted.json("tournament", "withdraw", name, "stuck")
    assert hosted.finished(name, 30).games == 20
    assert rows(hosted, name)["stuck"].forfeits == 0 and not hosted.status().problems


def test_it_is_benched_and_plays_its_games_once_that_is_undone(hosted):
    field, clock = ("stuck", "sound", "simple", "random"), terms(100, move_time=0.1, bank=0.5)
    hosted.create("tournament", "cup", *field, games=10, **clock)
    [ruling] = hosted.finished("cup").rulings
    shown = " ".join(hosted.run("tournament", "show", "cup").stdout.split())
    assert "stuck is benched: It ran out of time in" in shown
    benched = rows(hosted, "cup")["stuck"]
    assert 6 <= benched.forfeits < 20
    (hosted.folder / "mended").touch()
    hosted.json("admin", "undo", ruling.id)
    assert hosted.finished("cup").games == 60
    after = rows(hosted, "cup")["stuck"]
    assert (after.state, after.forfeits) == ("active", benched.forfeits)
    assert after.games == 30 and after.wins > 0
