import json
import shutil

import pytest

from arena.analysis.luck import luck_by_hand
from arena.errors import ArenaError
from arena.packaging.spec import locate
from arena.replays.files import read_replays
from arena.replays.format import MatchFacts, expand
from arena.replays.stats import style_by_bot
from arena.sdk import Rules, View
from arena.sdk.engine import commitment, decide
from arena.sdk.loading import game_seed, load
from arena.seating.table_loop import Reply, dealt_table, play_table
from referee.clock import NO_CLOCK
from tests.workbench.own_bot import write_bot
from tools.harness.command import refusal, run_here, run_here_json, run_json

CRASH = "assert view.deal.number < 1 or self.random.random() < 0.9"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("replays")
    bots = write_bot(folder, CRASH), "simple"
    run_json(folder, "play", *bots, "--games", 4, "--seed", 1, "--out", "g.jsonl")
    return folder


def test_rerun_reproduces_a_crash_that_depends_on_the_bots_generator(folder):
    found = run_json(folder, "replay", "rerun", "g.jsonl", "mine.py")
    assert (found["games"], found["different"], found["faults"]) == (4, 0, 4)
    assert {(c["recorded"], c["fault"]) for c in found["changes"]} == {
        (None, "raised AssertionError")
    }


def test_rerun_shows_that_the_crash_is_mended(folder):
    mended = write_bot(folder, name="mended.py")
    done = run_here(folder, "replay", "rerun", "g.jsonl", mended, "--seat", "mine", "--game", 2)
    assert "then forfeited, now " in done.stdout
    assert "1 made otherwise, 0 forfeited" in done.stdout


def test_rerun_follows_nonces_that_are_not_zero(tmp_path):
    """As in a hosted game. `simple` breaks ties with its generator, which they seed."""
    game = refereed_with_nonces([b"\1" * 16, b"\2" * 16])
    (tmp_path / "g.jsonl").write_text(json.dumps(game))
    found = run_here_json(tmp_path, "replay", "rerun", "g.jsonl", "simple", "--seat", 1)
    assert found["decisions"] > 20
    assert found["changes"] == []


def refereed_with_nonces(nonces):
    secret = bytes(range(32))
    table = dealt_table(1, 0, secret, Rules(), NO_CLOCK, nonces=nonces)
    maker = load(*locate("simple"))
    bots = [maker.new_bot(game_seed(commitment(secret), nonces[s], s)) for s in (0, 1)]
    play_table(table, lambda seat: Reply(0, *decide(bots[seat], View.of(table.game.hand))))
    players = ({"name": "a", "version": 1}, {"name": "b", "version": 1})
    return expand(MatchFacts("m", players, Rules(), NO_CLOCK), table.record())


@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
def test_rerun_shows_where_a_bot_in_another_language_decides_otherwise(folder):
    found = run_here_json(folder, "replay", "rerun", "g.jsonl", "javascript", "--seat", "simple")
    assert 0 < found["different"] < found["decisions"] / 2
    games = {game["id"]: game for game in read_replays(folder / "g.jsonl")}
    for change in found["changes"]:
        moves = games[change["game"]]["hands"][change["hand"] - 1]["moves"]
        assert moves[change["move"] - 1] == change["recorded"] != change["now"]


def test_rerun_needs_a_seat_that_was_there(folder):
    assert "nobody" in refusal(
        run_here(folder, "replay", "rerun", "g.jsonl", "simple", "--seat", "nobody")
    )


def test_show_says_how_lucky_each_side_was(folder):
    shown = run_here_json(folder, "replay", "show", "g.jsonl")
    assert len(shown["luck_by_hand"]) == len(shown["hands"])
    assert shown["luck"][0] == -shown["luck"][1] != 0
    assert shown["luck"][0] == pytest.approx(sum(h[0] for h in shown["luck_by_hand"]), abs=0.001)
    last_line = run_here(folder, "replay", "show", "g.jsonl").stdout.splitlines()[-1]
    assert f"mine {shown['luck'][0]:+z.0%}" in last_line


def replay_of(*hands):
    return {"id": "g", "players": [{"name": "a"}, {"name": "b"}], "hands": list(hands)}


def test_a_walkover_has_no_luck_and_no_style():
    assert luck_by_hand(replay_of()) == []
    assert style_by_bot([replay_of()]) == {}


KNOCKED = {
    "dealer": 1,
    "moves": ["pass", "pass", "stock", "KD", "take", "QS", "stock", "knock 4C"],
    "times": [1, 10, 0, 2, 20, 30, 3, 4],
    "outcome": "undercut",
    "winner": 1,
    "points": 26,
}


def test_stats_of_a_game_counted_by_hand():
    gin = {"dealer": 0, "moves": ["take", "knock 2C"], "outcome": "gin", "winner": 1, "points": 40}
    cut = {"dealer": 1, "moves": [], "outcome": "unfinished", "winner": None, "points": 0}
    a, b = style_by_bot([replay_of(KNOCKED, gin, cut)]).values()
    assert (a.games, a.hands, a.gin_rate, b.gin_rate, b.knock_rate) == (1, 2, 0, 0.5, 0)
    assert (a.undercut_rate, a.undercut_against_rate, b.undercut_rate) == (0, 0.5, 0.5)
    assert (a.points_per_hand, a.points_against_per_hand, b.points_per_hand) == (0, 33, 33)
    assert (a.turns_per_hand, b.turns_per_hand) == (1, 1)
    assert (a.ms_per_move, b.ms_per_move, b.longest_move_ms) == (2, 20, 30)


@pytest.mark.parametrize(
    "damage", [{"dealer": 7}, {"times": [1]}, {"points": "9"}, {"outcome": "x"}, {"points": 1e999}]
)
def test_stats_name_a_damaged_hand(damage):
    with pytest.raises(ArenaError, match="hand 1 is misshapen"):
        style_by_bot([replay_of(KNOCKED | damage)])


def test_the_stats_command_reports_each_bot(folder):
    found = run_here_json(folder, "replay", "stats", "g.jsonl")
    assert [(bot["bot"], bot["games"]) for bot in found["bots"]] == [("mine", 4), ("simple", 4)]
