"""What format 2 stored still opens. The files never change.

Nothing here depends on today's date. Its deadlines are in the year 2200, its ladder is paused, its
certificate is compared but never used, and how long a competition has been running is not compared.
"""

import json
from collections import Counter
from hashlib import sha256

import pytest

from arena.analysis.adjustments import check_adjustment
from arena.replays.files import read_replays
from arena.replays.verify import verify_file
from arena.workbench.tuning.checkpoint import Checkpoint
from tests import patient_http
from tests.frozen import public
from tests.frozen.checks import SOURCES, Frozen, check_answers, holds
from tools.harness.command import run_here, run_json
from tools.harness.waiting import eventually

FROZEN = Frozen("format-2")
EXPECTED, BOTS = FROZEN.expected, FROZEN.folder / "bots"
TOKENS, LOCAL_REPLAYS = EXPECTED["tokens"], FROZEN.folder / "local.jsonl.gz"
# Ada was shown other teams' rulings and graded results. Now the staff are, with the reasons.
NOW_FOR_STAFF = {"ada": ["rulings", "tournament show final"]}
for ruling in EXPECTED["answers"]["ada"]["rulings"]["rulings"]:
    if not ruling["reason"]:
        del ruling["reason"]
# A corrected result: `plain` is a bot from the manual, which format 2 did not know.
EXPECTED["answers"]["prof"]["tournament similar cup"]["leads"].insert(
    0, {"bots": [{"bot": "plain"}], "sample": "a bot in docs/other-languages.md"}
)


@pytest.mark.parametrize("source", SOURCES)
def test_the_arena_opens_whole_and_plays_on(tmp_path, monkeypatch, source):
    # At first it cannot run uploads, since the one that awaits its trial would change an entry.
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none")
    with FROZEN.opened(source, tmp_path, flags=()) as arena:
        check_all_is_there(arena)
        assert arena.json("bots", "late")["versions"][0]["state"] == "pending"
        arena.stop()
        arena.flags = ("--trust-uploads",)
        arena.start()
        check_rulings_can_be_undone(arena)
        check_waiting_work_is_done(arena)


def page(arena, path):
    headers = {"Authorization": f"Bearer {TOKENS['ada']}"}
    response = patient_http.get(arena.web.rstrip("/") + path, headers=headers)
    return response.raise_for_status().json()


def check_all_is_there(arena):
    for person, answers in EXPECTED["answers"].items():
        check_answers(arena, answers, TOKENS[person], NOW_FOR_STAFF.get(person, ()))
    assert arena.json("admin", "policy")["members_only"]
    for path, then in EXPECTED["pages"].items():
        assert holds(page(arena, path), then), path
    assert arena.run("team", "show", token=TOKENS["removed"]).returncode == 1
    games = FROZEN.check_games(arena).values()
    assert Counter(game["competition"]["name"] for game in games) == EXPECTED["games"]
    assert sha256(arena.store().people.certificate()).hexdigest() == EXPECTED["certificate"]


def check_rulings_can_be_undone(arena):
    """The tournament is archived, so counting its games again reads the archive's files."""
    counted = arena.results("cup").games
    arena.json("admin", "undo", EXPECTED["voiding"])
    assert arena.json("admin", "rebuild", "cup") == {"games": counted + 2, "changed": False}


def check_waiting_work_is_done(arena):
    """A tournament waits for a remote bot, an upload for its trial, and a game for its analysis."""
    arena.connect(BOTS / "batched.py", TOKENS["remote bot"])
    results = arena.finished("unfinished")
    assert results.games == 6
    assert not any(row.forfeits or row.walkovers for row in results.standings)
    eventually(lambda: arena.json("bots", "late")["versions"][0]["state"] == "ready")
    path = f"/api/v1/games/{EXPECTED['game_to_analyse']}/analysis"
    eventually(lambda: page(arena, path)["state"] == "ready", every=0.5)


def test_the_hosted_replays_verify_with_their_luck():
    games = list(verify_file(FROZEN.replays))
    assert {game["ending"] for game in games} >= {"target", "illegal_move", "walkover"}
    adjusted = [game for game in games if "adjustment" in game]
    assert adjusted and all(map(check_adjustment, adjusted))


def test_the_local_replays_keep_their_parameters_and_prints(tmp_path):
    assert len(list(verify_file(LOCAL_REPLAYS))) == 2
    shown = run_here(tmp_path, "replay", "show", LOCAL_REPLAYS).stdout
    assert "searcher plays with samples=3" in shown and "> best is" in shown


def test_the_bots_play_and_repeat_their_recorded_games(tmp_path):
    bots = f"{BOTS}/searcher:samples=3", BOTS / "batched.py", BOTS / "plain"
    found = run_json(tmp_path, "play", *bots, "--games", 2, "--rule", "max_hands=2")
    assert found["games"] == 6 and not any(row["forfeits"] for row in found["standings"])
    assert holds(found["players"][:2], next(read_replays(LOCAL_REPLAYS))["players"])
    rerun = run_json(tmp_path, "replay", "rerun", LOCAL_REPLAYS, BOTS / "batched.py")
    assert holds(rerun, EXPECTED["rerun"])


def test_the_checkpoint_gives_back_every_score():
    """`tune` itself declines to mix two releases' games, so this asks the file's reader."""
    path = FROZEN.folder / "tune.json"
    saved, checkpoint = json.loads(path.read_text()), Checkpoint(path)
    assert saved["steps"] and checkpoint.settings == saved["settings"]
    for step in saved["steps"]:
        trials = checkpoint.step(step["candidates"], lambda: pytest.fail("It played again."))
        assert holds(list(map(vars, trials)), step["trials"])


def test_the_changelog_names_each_command_flag_setting_and_python_name_that_broke():
    assert public.unannounced_breaks(FROZEN, since="1.1.0") == []


def test_a_break_is_announced_only_by_its_whole_name_in_code_since_that_release():
    changelog = "## Unreleased\n`arena play --games`, `View.of`, hand\n## 1.1.0\n`--seed`"
    told = ["arena play --games", "arena.sdk.View.of(hand)"]
    untold = ["arena play --game", "arena play --seed", "arena.sdk.View.hand"]
    assert public.unannounced(told + untold, changelog, "1.1.0") == untold


@pytest.mark.parametrize(
    ("line", "works"),
    [
        ("arena.training.sample_hand(view, random)", True),
        ("arena.workbench.load_bot(bot, /)", True),
        ("arena.workbench.load_bot(bot)", False),
        ("arena.sdk.View.hand", True),
        ("arena.sdk.View.gone", False),
        ("arena.gone.View", False),
        ("arena.training.sample_hand(random, view)", False),
        ("arena.training.sample_hand(view)", False),
        ("arena.training.sample_hand(view, random=)", False),
        ("arena.training.sample_hand(view, random, *, gone=)", False),
    ],
)
def test_each_kind_of_break_is_noticed(line, works):
    assert public.still_works(line) is works
