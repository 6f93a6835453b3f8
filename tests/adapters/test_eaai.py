"""The EAAI-2021 adapter, with stand-ins for the challenge's interface and its players."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from arena.adapters import eaai
from arena.packaging.spec import BotSpec
from arena.seating.pipe import BotFailed
from referee.gin.rules import Rules
from tests.seating.bots.entrants import Entrant, endings, plain, play
from tests.seating.bots.tags import untagged

pytestmark = pytest.mark.slow  # every test starts Java

STAND_IN = Path(__file__).parent / "stand_in"
MANUAL = Path(__file__).parents[2] / "docs/other-languages.md"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("eaai") / "old bot"
    subprocess.run(["javac", "-d", folder / "classes", *STAND_IN.rglob("*.java")], check=True)
    return folder


@pytest.fixture(scope="module")
def player(folder):
    build, _ = eaai.install(folder, "Strict", ["classes"], os.pathsep)
    subprocess.run(build, cwd=folder, check=True)

    def named(class_name):
        _, run = eaai.install(folder, class_name, ["classes"], os.pathsep)
        return Entrant(BotSpec("eaai", folder, folder, run=run))

    return named


def test_a_player_is_told_each_game_as_the_challenge_tells_it(folder, tmp_path):
    manifest = re.search(r"```toml\n(eaai.*?)```", MANUAL.read_text(), re.DOTALL)[1]
    (folder / "bot.toml").write_text(f'name = "old"\n{manifest.replace("MyPlayer", "Strict")}')
    out = tmp_path / "games.jsonl"
    options = ["--games", "6", "--seed", "1", "--out", out, "--logs", tmp_path]
    subprocess.run([sys.executable, "-m", "arena", "play", folder, "simple", *options], check=True)

    games = [json.loads(line) for line in out.read_text().splitlines()]
    assert [game["ending"] for game in games] == ["target"] * 6
    expected = []
    for game in games:
        seat = [player["name"] for player in game["players"]].index("old")
        scores = [0, 0]
        for hand in game["hands"]:
            expected.append(f"dealt, and first is {'opponent' if hand['dealer'] == seat else 'me'}")
            if hand["winner"] is not None:
                scores[hand["winner"] != seat] += hand["points"]
            expected.append(f"scores {scores[0]} {scores[1]}")
    log = untagged((tmp_path / "old.log").read_text())
    assert sorted(re.findall(r"^(?:dealt|scores).*", log, re.MULTILINE)) == sorted(expected)
    laid_off = [
        card
        for game in games
        for hand in game["hands"]
        for card in re.findall(r"\b[A2-9TJQK][CDHS]\b", str(hand.get("layoffs")))
    ]
    assert laid_off
    assert sorted(re.findall(r"laid off (..)", log)) == sorted(laid_off)
    assert "Exception" not in log


def test_a_sound_player_passes_the_check_and_is_warned_of_the_knock_limit(folder):
    (folder / "bot.toml").write_text('eaai = "Strict"\nclasspath = ["classes"]')
    command = [sys.executable, "-m", "arena", "check", folder, "--json"]
    report = json.loads(subprocess.run(command, capture_output=True).stdout)
    assert (report["ok"], report["problems"]) == (True, [])
    assert any("needs a knock limit of 10" in sentence for sentence in report["advice"])


def test_void_hands_are_told_too(player):
    bot = player("Strict")
    assert endings(play(bot, plain(), rules=Rules(max_turns=2))) == ["stalled"] * 2
    assert (bot.output.count("scores 0 0"), bot.faults) == (20, [])


def test_an_exception_forfeits_one_game_and_is_logged(player):
    bot = player("Faulty")
    records = play(bot, plain())
    assert endings(records) == ["crash", "target"]
    assert records[0].reason == "threw ArithmeticException"
    assert re.fullmatch(r'.*: no "plan"\s+at Faulty.getDiscard\(Faulty.java:\d+\)', *bot.faults)


@pytest.mark.parametrize(
    ("class_name", "rules", "said"),
    [
        ("Strict", Rules.preset("oklahoma"), "needs a knock limit of 10, but in Oklahoma"),
        ("Strict", Rules(knock_limit=5), "needs a knock limit of 10, but these rules have 5"),
        ("Absent", Rules(), "There is no class Absent on the classpath"),
        ("Card", Rules(), "Card does not implement GinRummyPlayer"),
        ("Needy", Rules(), "needs a constructor that takes no arguments"),
        ("Unmakeable", Rules(), "IllegalStateException: no weights"),
    ],
)
def test_what_cannot_work_is_refused(player, class_name, rules, said):
    with pytest.raises(BotFailed, match=said):
        play(player(class_name), plain(), rules=rules)
