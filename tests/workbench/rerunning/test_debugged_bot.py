import json
import re
import shutil
import subprocess
import sys

import pytest

from arena.local.kept_prints import MOST_FOR_A_GAME, MOST_FOR_A_MOVE
from arena.packaging.fingerprints import code_fingerprint
from arena.replays.files import as_line, read_replays
from arena.replays.playback import decisions, redeal
from arena.sdk import CardSet
from arena.sdk.printing import LineTagger
from arena.workbench import play
from referee.gin.rules import Rules
from sample_bots.simple import Simple
from tools.harness.command import refusal, run_here, run_here_json

SHORT = Rules(target=30)
CHATTY = """\
from sample_bots.simple import Simple

class Chatty(Simple):
    knock_from = 0
    unused = 1.5

    def take_upcard(self, view):
        print(view.hand)
        return super().take_upcard(view)

    def discard(self, view):
        print(view.hand)
        return super().discard(view)

    def knock(self, view, discard):
        return view.stock_size < 31 - self.knock_from
"""
PLAIN = """\
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print(json.dumps({"tables": 1, "parameters": {"depth": 2}}), flush=True)
    elif message["type"] == "request":
        print(*message["hand"], file=sys.stderr, flush=True)
        print(json.dumps({"table": message["table"], "move": message["legal"][-1]}), flush=True)
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("debugging")
    (folder / "mine.py").write_text(CHATTY)
    bots = "mine.py", "mine.py:knock_from=15"
    terms = "--games", 4, "--seed", 1, "--rule", "target=30", "--logs", "logs"
    result = run_here_json(folder, "play", *bots, *terms, "--out", "g.jsonl")
    (folder / "result.json").write_text(json.dumps(result))
    return folder


def hands_held(replay, seats=(0, 1)):
    """What the bots above print, worked out from the replay alone."""
    game = redeal(replay)
    return [
        {
            "seat": d.seat,
            **d.number._asdict(),
            "text": str(CardSet.from_mask(game.hand.cards[d.seat])),
        }
        for d in decisions(replay, game)
        if d.seat in seats
    ]


def test_the_command_records_who_played_and_what_they_printed(folder):
    result = json.loads((folder / "result.json").read_text())
    assert [(p["name"], p["parameters"], p["given"]) for p in result["players"]] == [
        ("mine", {"knock_from": 0, "unused": 1.5}, []),
        ("mine-2", {"knock_from": 15, "unused": 1.5}, ["knock_from"]),
    ]
    assert result["players"][0]["fingerprint"] == code_fingerprint(folder / "mine.py")
    logs = "".join(log.read_text() for log in (folder / "logs").iterdir())
    for replay in read_replays(str(folder / "g.jsonl")):
        assert sorted(replay["players"], key=lambda player: player["name"]) == result["players"]
        assert (replay["seed"], replay["arena_version"]) == ("1", result["arena_version"])
        assert replay["printed"] == hands_held(replay)
        line = "[game {id}, hand {hand}, move {move}] {text}\n"
        assert all(line.format(id=replay["id"], **each) in logs for each in replay["printed"])


@pytest.mark.parametrize(
    "how",
    [
        {"jobs": 1},
        {"debug": True},
        pytest.param({"jobs": 2}, marks=pytest.mark.slow),
        pytest.param({"debug": True, "bank": 30}, marks=pytest.mark.slow),
    ],
    ids=str,
)
def test_python_records_the_same_under_other_ids(folder, how):
    bots = folder / "mine.py", f"{folder / 'mine.py'}:knock_from=15"
    result = play(*bots, games=4, seed=1, rules=SHORT, **how)
    for ours, theirs in zip(result.replays, read_replays(folder / "g.jsonl"), strict=True):
        assert ours["id"] == f"{ours['match']}-{ours['number']}" != theirs["id"]
        for key in ("players", "printed", "seed", "arena_version"):
            assert ours[key] == theirs[key]


def test_a_bot_in_another_language_is_tagged_while_it_plays_one_game(tmp_path):
    (tmp_path / "plain.py").write_text(PLAIN)
    run = json.dumps([sys.executable, "plain.py"])
    (tmp_path / "bot.toml").write_text(f'name = "plain"\nruntime = "python"\nrun = {run}')
    for replay in play(tmp_path, "simple", games=2, seed=1, rules=SHORT).replays:
        seat = replay["number"] % 2
        assert replay["printed"] == hands_held(replay, [seat])
        assert replay["players"][seat]["parameters"] == {"depth": 2}


def test_a_flood_is_cut_and_the_last_words_before_a_crash_are_kept(capsys):
    class Flood(Simple):
        def take_upcard(self, view):
            print("x" * 300 + "\n" * 2 + "y" * 5000, *range(9), sep="\n")
            return super().take_upcard(view)

    class Crash(Simple):
        def discard(self, view):
            print("last", "words", file=sys.stderr)
            raise KeyError

    texts = [each["text"] for each in play(Flood, "simple", games=1, seed=1).replays[0]["printed"]]
    assert MOST_FOR_A_MOVE <= max(map(len, texts)) < MOST_FOR_A_MOVE + 50
    assert 0.9 * MOST_FOR_A_GAME < sum(map(len, texts)) < MOST_FOR_A_GAME + 50
    shown = capsys.readouterr()
    assert not shown.out and len(shown.err.splitlines()) == 101
    (crashed,) = play(Crash, "simple", games=1, seed=1).replays
    move = len(crashed["hands"][0]["moves"]) + 1
    assert crashed["printed"] == [{"seat": 0, "hand": 1, "move": move, "text": "last words"}]


def test_a_line_that_is_left_open_does_not_run_into_another_move():
    tagger = LineTagger()
    pieces = [("a", "1 "), ("b\nc", "1 "), ("d\n", "2 "), ("", "3 "), ("\n", "2 "), ("e\n", "")]
    assert "".join(tagger.tagged(*piece) for piece in pieces) == "1 ab\n1 c\n2 d\n2 \ne\n"


def test_show_numbers_each_move_as_its_prints_are_numbered(folder):
    replay = next(read_replays(folder / "g.jsonl"))
    shown = run_here(folder, "replay", "show", "g.jsonl").stdout
    assert "mine-2 plays with knock_from=15" in shown
    numbered = re.findall(r"(\d+)\. .*\n +> (.*)", shown)
    assert numbered == [(str(each["move"]), each["text"]) for each in hands_held(replay)]


@pytest.mark.parametrize(
    ("arguments", "seat", "differs"),
    [
        (["mine.py"], "mine", False),
        (["mine.py:knock_from=15"], "mine-2", False),
        (["mine.py", "--seat", "mine-2"], "mine-2", False),
        (["mine.py", "--seat", "mine-2", "--defaults"], "mine-2", True),
    ],
)
def test_rerun_finds_its_player_and_sets_the_recorded_parameters(folder, arguments, seat, differs):
    found = run_here_json(folder, "replay", "rerun", "g.jsonl", *arguments)
    assert (found["seat"], found["games"], found["different"] > 0) == (seat, 4, differs)


def test_rerun_tells_two_versions_of_one_name_apart(folder, tmp_path):
    hosted = []
    for replay in read_replays(folder / "g.jsonl"):
        newer = replay["players"][1 - replay["number"] % 2]
        newer.update(name="mine", version=2, fingerprint="another", given=[])
        hosted.append(as_line(replay))
    (tmp_path / "g.jsonl").write_text("\n".join(hosted))
    shutil.copy(folder / "mine.py", tmp_path)
    rerun = tmp_path, "replay", "rerun", "g.jsonl", "mine.py"
    assert run_here_json(*rerun)["different"] == 0
    assert run_here_json(*rerun, "--seat", "mine@2")["different"] > 0


def test_the_debugger_stops_in_the_hook_at_the_chosen_move(folder):
    replay = list(read_replays(folder / "g.jsonl"))[1]
    chosen = hands_held(replay, [1])[-1]
    rerun = ["replay", "rerun", "g.jsonl", "mine.py", "--debug", "--game", replay["id"]]
    rerun += ["--hand", str(chosen["hand"]), "--move"]
    done = subprocess.run(
        [sys.executable, "-m", "arena", *rerun, str(chosen["move"])],
        input="p 'holding ' + str(view.hand)\nc\n",
        cwd=folder,
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    assert f"(Pdb) 'holding {chosen['text']}'" in done.stdout
    assert "-> print(view.hand)" in done.stdout and done.stdout.count("(Pdb)") == 2
    assert "0 made otherwise" in done.stdout
    assert f", {chosen['move']}." in refusal(run_here(folder, *rerun, 999))
