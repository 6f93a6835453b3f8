import json

import pytest

from tests.workbench.own_bot import write_bot
from tools.harness.command import refusal, run, run_here, run_here_json


@pytest.mark.slow
def test_identical_bots_show_no_difference(tmp_path):
    found = run_here_json(tmp_path, "compare", "simple", "simple", "--seed", 1, "--rule=target=20")
    assert (found["verdict"], found["score"], found["stderr"]) == ("no difference", 0.5, 0)
    assert found["elo"] == found["low"] == found["high"] == 0


@pytest.mark.slow
def test_it_stops_when_it_knows_and_keeps_just_the_games_that_it_counted(tmp_path):
    found = run_here_json(
        tmp_path, "compare", "heuristic", "simple", "--seed", 1, "--out", "g.jsonl"
    )
    assert found["verdict"] == "better"
    assert 20 < found["games"] < 200
    assert 0 < found["low"] < found["elo"] < found["high"]
    games = [json.loads(line) for line in (tmp_path / "g.jsonl").read_text().splitlines()]
    assert [game["number"] for game in games] == list(range(found["games"]))
    assert games[0]["secret"] == games[1]["secret"] != games[2]["secret"]
    assert games[0]["players"] == games[1]["players"][::-1]

    again = run_here_json(
        tmp_path, "compare", "heuristic", "simple", "--seed", 1, "--games", found["games"] - 1
    )
    assert (again["games"], again["score"]) == (found["games"], found["score"])


def test_a_bot_that_crashes_is_worse_and_is_told_why(tmp_path):
    done = run(tmp_path, "compare", write_bot(tmp_path, "{}[0]"), "simple", "--seed", 1)
    assert "mine.py is worse than simple" in done.stdout
    assert "Forfeits" in done.stdout
    assert "it raised KeyError" in done.stderr
    assert "nan" not in done.stdout


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["simple", "simple", "--bounds", "20", "0"], "lower gain first"),
        (["simple", "simple", "--error-rate", "nan"], "--error-rate"),
        (["heuristic:depth=3", "simple"], "no parameter 'depth'"),
    ],
)
def test_bad_arguments_are_explained(tmp_path, words, said):
    assert said in refusal(run_here(tmp_path, "compare", *words))


@pytest.mark.slow
def test_with_one_table_no_game_begins_before_the_last_has_ended(tmp_path):
    line = "seen[self] = None; assert list(seen)[-1] is self"
    bot = write_bot(tmp_path, line, before="seen = {}\n")
    words = "compare", bot, "simple", "--games", 8, "--seed", 1, "--rule=target=20"
    assert run_here_json(tmp_path, *words, "--tables", 1)["forfeits"]["new"] == 0
    assert run_here_json(tmp_path, *words)["forfeits"]["new"] > 0
