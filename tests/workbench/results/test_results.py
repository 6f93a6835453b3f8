"""How a result is shown, saved and watched."""

import re
from io import BytesIO
from pathlib import Path

import pytest
from matplotlib.figure import Figure

from arena.replays.files import read_replays
from arena.sdk import Rules
from arena.workbench import ArenaError, compare, play
from tests.browser import browser  # noqa: F401
from tests.workbench.playing.test_play import Greedy
from tools.harness.command import run_here_json

NAME = r"<img src=x>$\oops$"
SHORT = Rules(target=1)


@pytest.fixture(scope="module")
def result():
    return play(type(NAME, (Greedy,), {}), "simple", games=130, seed=1, rules=SHORT, jobs=1)


def test_a_name_stays_text_in_a_table_a_notebook_and_a_plot(result):
    bot = type(NAME, (Greedy,), {})
    compared = compare(bot, "simple", against=bot, games=2, rules=SHORT)
    for shown in (result, compared):
        assert NAME in repr(shown) and "<table>" in shown._repr_html_()
        assert "<img" not in shown._repr_html_() and "&lt;img" in shown._repr_html_()
        axes = shown.plot(Figure().subplots())
        axes.figure.savefig(BytesIO())
        assert NAME in [label.get_text() for label in axes.get_yticklabels()]


def test_all_the_games_or_some_are_saved(result, tmp_path):
    result.save(tmp_path / "all.jsonl.gz")
    assert run_here_json(tmp_path, "replay", "verify", "all.jsonl.gz")["games"] == 130
    saved = list(read_replays(tmp_path / "all.jsonl.gz"))
    assert [game["number"] for game in saved] == list(range(130))
    assert saved[126:] == result.replays[126:] and saved[0]["seed"] == result.seed == "1"
    result.save(tmp_path / "some.jsonl", [3, -1])
    with pytest.raises(IndexError):
        result.save(tmp_path / "some.jsonl", 130)
    assert list(read_replays(tmp_path / "some.jsonl")) == [saved[3], saved[-1]]


def test_games_that_were_not_kept_are_still_written_as_they_finish(tmp_path):
    result = play("simple", "random", games=2, out=tmp_path / "g.jsonl", keep_games=False)
    assert len(list(read_replays(tmp_path / "g.jsonl"))) == 2
    with pytest.raises(ArenaError, match="keep_games"):
        result.save(tmp_path / "g.jsonl")


def test_the_viewer_works_inside_a_notebooks_page(result, browser, tmp_path):  # noqa: F811
    notebook = tmp_path / "notebook.html"
    notebook.write_text(result.view([4, 5], open=False)._repr_html_(), encoding="utf-8")
    with browser.new_page() as page:
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(notebook.as_uri())
        frame = page.frame_locator("iframe")
        frame.get_by_label("Game", exact=True).select_option("2")
        frame.locator("h1").click()
        before = frame.locator("main").inner_html()
        page.keyboard.press("ArrowRight")
        assert frame.locator("main").inner_html() != before
        assert NAME in frame.locator("h1").inner_text() and errors == []


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    manual = (Path(__file__).parents[3] / "docs/python.md").read_text(encoding="utf-8")
    names = {"__name__": "notebook"}
    exec("".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), names)
    assert len(list(read_replays(tmp_path / "games.jsonl"))) == 20
    assert (tmp_path / "losses.html").exists()


def test_a_page_is_saved_in_the_home_folder(result, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    result.view(0, open=False, analyse=False).save("~/game.html")
    assert (tmp_path / "game.html").exists()
