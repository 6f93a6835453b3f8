"""What format 3 stored still opens. The files never change.

Its one open deadline is in the year 2056, and its ladder is paused. Its sign-in provider and LMS
are listed but never called.
"""

from collections import Counter
from hashlib import sha256

import pytest

from arena.analysis.adjustments import check_adjustment
from arena.replays.verify import verify_file
from arena.server.access.workers import invited_name
from arena.workbench.comparing.checkpoint import SavedGames
from tests.frozen import public
from tests.frozen.checks import SOURCES, Frozen, check_answers, holds
from tools.harness.command import run_json
from tools.harness.running import Arena
from tools.harness.waiting import eventually

FROZEN = Frozen("format-3")
EXPECTED, BOTS = FROZEN.expected, FROZEN.folder / "bots"
TOKENS, LOCAL_REPLAYS = EXPECTED["tokens"], FROZEN.folder / "local.jsonl.gz"


@pytest.mark.parametrize("source", SOURCES)
def test_the_arena_opens_whole_and_plays_on(tmp_path, source):
    with FROZEN.opened(source, tmp_path) as arena:
        store = arena.store()
        eventually(lambda: store.runtimes.reported().runtimes)
        for person, answers in EXPECTED["answers"].items():
            check_answers(arena, answers, TOKENS[person])
        games = FROZEN.check_games(arena).values()
        assert Counter(game["competition"]["name"] for game in games) == EXPECTED["games"]
        assert sha256(store.people.certificate()).hexdigest() == EXPECTED["certificate"]
        assert invited_name(store, TOKENS["worker"]) == "lab-3"
        assert len(store.games.played_by("lab-3", "cup")) == 3

        arena.json("admin", "undo", EXPECTED["voiding"])
        assert arena.json("admin", "rebuild", "spoilt") == {"games": 2, "changed": False}
        arena.connect(BOTS / "steady.py", TOKENS["remote bot"])
        results = arena.finished("unfinished")
        assert results.games == 6
        assert not any(row.forfeits or row.walkovers for row in results.standings)
        eventually(lambda: arena.json("bots", "waiting")["versions"][0]["state"] == "ready")


def test_the_template_starts_a_term(tmp_path):
    with Arena(tmp_path) as arena:
        told = arena.run("admin", "restore", FROZEN.folder / "next-term.template").stdout
        assert "0 games. If that was a template, go on" in " ".join(told.split())
        arena.json("admin", "next-term", "open", "final", "--deadline", "2056-01-01T00:00")
        then = EXPECTED["answers"]["prof"]["tournament show final"]["competition"]["scheme"]
        assert holds(arena.json("tournament", "show", "final")["competition"]["scheme"], then)


def test_the_hosted_replays_verify_with_their_luck():
    adjusted = [game for game in verify_file(FROZEN.replays) if "adjustment" in game]
    assert adjusted and all(map(check_adjustment, adjusted))


def test_the_bots_play_and_repeat_their_recorded_games(tmp_path):
    assert len(list(verify_file(LOCAL_REPLAYS))) == 2
    bots = f"{BOTS}/reader:caution=1", BOTS / "steady.py"
    found = run_json(tmp_path, "play", *bots, "--games", 2, "--rule", "max_hands=2")
    assert found["games"] == 2 and not any(row["forfeits"] for row in found["standings"])
    rerun = run_json(tmp_path, "replay", "rerun", LOCAL_REPLAYS, BOTS / "steady.py")
    assert holds(rerun, EXPECTED["rerun"])


def test_the_checkpoint_of_a_comparison_is_read():
    """`compare` itself declines to mix two releases' games, so this asks the file's reader."""
    saved = SavedGames(FROZEN.folder / "study.json")
    assert saved.settings["the seed"] == "frozen" and len(saved._games["0"]) == 8


def test_the_changelog_names_each_command_flag_setting_and_python_name_that_broke():
    assert public.unannounced_breaks(FROZEN, since="1.2.0") == []
