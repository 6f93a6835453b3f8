import json
import webbrowser

import pytest
from typer.testing import CliRunner

from arena.cli.main import app
from arena.errors import ArenaError, NotFound, OverLimit
from arena.replays.files import as_line
from arena.viewer import MOST_GAMES, offline_page
from tests.viewer.games import played, walkover


def view(*arguments):
    command = ["replay", "view", *map(str, arguments)]
    return CliRunner().invoke(app, command, catch_exceptions=False)


def saved(path, *replays):
    path.write_text("".join(f"{as_line(replay)}\n" for replay in replays))
    return path


def test_the_page_goes_beside_the_file_and_opens_only_when_asked(tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    file, page = saved(tmp_path / "games.jsonl", played(1)), tmp_path / "games.jsonl.html"
    report = json.loads(view(file, "--json").stdout)
    assert report == {"page": str(page), "games": 1, "truncated": False}
    assert "Game match-1" in page.read_text(encoding="utf-8")
    assert opened == []
    assert "No browser could be started" in view(file, "--open").stderr
    assert opened == [page.as_uri()]


def test_a_hand_that_the_game_lacks_is_refused(tmp_path):
    file, last = saved(tmp_path / "games.jsonl", game := played(1)), len(game["hands"])
    assert view(file, "--hand", last).exit_code == 0
    with pytest.raises(NotFound, match=f"so no hand {last + 1}"):
        view(file, "--hand", last + 1)


@pytest.mark.parametrize("game", ["match-40", str(MOST_GAMES + 1)])
def test_a_long_file_is_cut_at_the_stated_limit_and_game_reaches_past_it(tmp_path, game):
    file = saved(tmp_path / "games.jsonl", *[walkover(0)] * MOST_GAMES, played(40))
    page = tmp_path / "page.html"
    assert f"first {MOST_GAMES} games" in view("--help").stdout
    assert f"first {MOST_GAMES} games" in view(file, "--out", page).stderr
    assert page.read_text(encoding="utf-8").count("<template>") == MOST_GAMES
    view(file, "--out", page, "--game", game)
    assert page.read_text(encoding="utf-8").count("<template>") == 1
    assert "Game match-40" in page.read_text(encoding="utf-8")
    with pytest.raises(OverLimit):
        offline_page([walkover(0)] * (MOST_GAMES + 1))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.jsonl", "Cannot read"),
        ("empty.jsonl", "has no games"),
        ("games.html --game 2", "has no game 2"),
        ("games.html --out empty.jsonl", "End its name with .html"),
        ("games.html --out games.html", "would replace the replays"),
        ("games.html --out nowhere/page.html", "Cannot write"),
    ],
)
def test_bad_input_is_refused_and_changes_no_file(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    files = [saved(tmp_path / "empty.jsonl"), saved(tmp_path / "games.html", walkover(0))]
    before = {file: file.read_bytes() for file in files}
    with pytest.raises(ArenaError, match=message):
        view(*arguments.split())
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_losses_are_picked_before_the_page_is_cut(tmp_path):
    file = saved(tmp_path / "games.jsonl", *[walkover(0)] * MOST_GAMES, walkover(None), walkover(1))
    assert json.loads(view(file, "--losses", "ada", "--json").stdout)["games"] == 1
    with pytest.raises(ArenaError, match="The bots are ada, bob"):
        view(file, "--losses", "eve")
    with pytest.raises(ArenaError, match="ada lost none"):
        view(saved(file, walkover(0)), "--losses", "ada")
