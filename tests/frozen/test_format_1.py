"""What format 1 stored still opens. The files never change."""

import pytest

from arena.replays.verify import verify_file
from tests.frozen.checks import SOURCES, Frozen, check_answers, holds
from tools.harness.command import run_json

FROZEN = Frozen("format-1")
EXPECTED, BOTS = FROZEN.expected, FROZEN.folder / "bots"
# A corrected result: format 1 called a bot too close to one that had lost only by walkovers.
EXPECTED["answers"]["tournament show cup"]["standings"][3]["too_close_to_next"] = False


@pytest.mark.parametrize("source", SOURCES)
def test_the_arena_opens_whole_and_plays_on(tmp_path, source):
    with FROZEN.opened(source, tmp_path) as arena:
        check_whole(arena)


def check_whole(arena):
    member = EXPECTED["member_token"]
    check_answers(arena, EXPECTED["answers"], member, ["tournament show cup", "bots boxed"])
    team, bots = arena.json("team", "show", token=member), arena.json("bots")["bots"]
    assert team["members"] == [team["name"]]
    assert team["bots"] == sorted(bot["name"] for bot in bots if bot["owner"] == team["name"]) != []
    FROZEN.check_games(arena)
    [void] = arena.results("cup").rulings
    counted = arena.results("cup").games
    arena.json("admin", "undo", void.id)
    assert arena.json("admin", "rebuild", "cup") == {"games": counted + 2, "changed": False}
    # This one was stored unfinished, with an upload in it, and waits for a remote bot.
    arena.connect(BOTS / "everything.py", EXPECTED["bot_token"])
    results = arena.finished("unfinished")
    assert results.games == 12 and not any(
        row.forfeits or row.walkovers for row in results.standings
    )


def test_the_replays_verify():
    endings = {game["ending"] for game in verify_file(FROZEN.replays)}
    assert endings == {"target", "stalled", "crash", "walkover"}


def test_the_bots_play_and_repeat_their_recorded_games(tmp_path):
    bots = f"{BOTS}/everything.py:caution=2", BOTS / "plain"
    found = run_json(tmp_path, "play", *bots, "--games", 4, "--seed", 1, "--logs", "logs")
    assert found["games"] == 4 and not any(row["forfeits"] for row in found["standings"])
    assert [log.read_text() for log in (tmp_path / "logs").iterdir()] == ["", ""]
    rerun = run_json(tmp_path, "replay", "rerun", FROZEN.replays, BOTS / "everything.py")
    assert holds(rerun, EXPECTED["rerun"])
