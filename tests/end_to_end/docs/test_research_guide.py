"""docs/research.md is run as a notebook, and has to print and show what it says that it does."""

import contextlib
import io
import json
import re
from itertools import pairwise
from types import SimpleNamespace

import pytest
from matplotlib import pyplot

from arena.replays.files import read_replays
from arena.sdk import Rules
from tests.end_to_end.docs.guides import DOCS, Guide, blocks

PAGE = "research.md"
PROSE = " ".join((DOCS / PAGE).read_text(encoding="utf-8").replace("−", "-").split())
SECONDS = re.compile(r"[\d.]+ s, seed")
NUMBER = re.compile(r"[+-]?\d+(?:\.\d+)?")


@pytest.fixture(scope="module")
def notebook(tmp_path_factory):
    folder, names, printed = tmp_path_factory.mktemp("research"), {"__name__": "notebook"}, {}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("XDG_CACHE_HOME", str(folder))  # for the checkpoint of `tune`
        pyplot.switch_backend("agg")
        for block in blocks(PAGE):
            if block.language == "python":
                with contextlib.redirect_stdout(io.StringIO()) as output:
                    exec(block.text, names)
                printed[block] = output.getvalue()
            elif block.text.startswith("arena "):
                guide = Guide(PAGE, folder, not_run=["pip install", "jupyter"])
                printed[block] = guide.run_to(block.text.strip()).stdout
    yield SimpleNamespace(folder=folder, printed=printed, **names)
    pyplot.close("all")


def words_and_numbers(text):
    text = SECONDS.sub("seed", text)
    return NUMBER.sub("#", text).split(), NUMBER.findall(text)


def test_each_step_prints_what_the_page_shows(notebook):
    shown = {step: then.text for step, then in pairwise(blocks(PAGE)) if then.language == "text"}
    assert set(shown) == {step for step, text in notebook.printed.items() if text}
    for step, text in shown.items():
        words, numbers = words_and_numbers(notebook.printed[step])
        page_words, page_numbers = words_and_numbers(text)
        assert words == page_words, notebook.printed[step]
        for number, on_page in zip(numbers, page_numbers, strict=True):
            # Machines round the luck model's arithmetic differently, which can tip a last digit.
            slack = 0.11 if "." in on_page else 1 if on_page[0] in "+-" else 0
            assert abs(float(number) - float(on_page)) <= slack, notebook.printed[step]


def test_counting_wins_finds_the_strongest_bot_but_cannot_separate_the_others(notebook):
    best, second, third = notebook.first_look.standings
    assert best["bot"] == "heuristic" and best["low"] > second["high"]
    assert third["low"] < second["rating"] < third["high"]


def test_the_baseline_is_the_bot_that_tuning_found(notebook):
    assert notebook.tuning.verdict == "better"
    assert notebook.baseline.parameters == notebook.tuning.best


def test_search_beats_the_tuned_baseline_by_less_and_not_against_heuristic(notebook):
    assert notebook.too_easy.interval[0] > notebook.study.interval[1]
    assert notebook.study.verdict == "better"
    assert [row["low"] > 0 for row in notebook.figures["against"]] == [True, False]


def test_only_blind_guesses_about_double_the_opponents_deadwood(notebook):
    assert sum(notebook.guessed) / sum(notebook.real) == pytest.approx(1, abs=0.2)
    assert sum(notebook.blind) / sum(notebook.real) == pytest.approx(2, abs=0.3)


def test_the_prose_quotes_the_studys_figures(notebook):
    figures = notebook.figures
    [quoted] = set(re.findall(r"([+-]\d+) Elo, with a 95% interval from (\S+) to ([+-]\d+)", PROSE))
    assert list(map(int, quoted)) == pytest.approx(
        [figures["elo"], *notebook.study.interval], abs=1
    )
    [quoted] = re.findall(r"(\S+) percentage points, with a standard error of (\d+\.\d)", PROSE)
    measured = [100 * figures["difference"], 100 * figures["stderr"]]
    assert list(map(float, quoted)) == pytest.approx(measured, abs=0.1)


def test_the_plot_shows_each_interval(notebook):
    rows = [*notebook.figures["against"], notebook.figures]
    bars = [list(bar[:, 0]) for bar in notebook.axes.collections[0].get_segments()]
    assert bars == [[row["low"], row["high"]] for row in rows]
    assert (notebook.folder / "gain.pdf").read_bytes().startswith(b"%PDF")


def test_the_saved_files_record_the_study(notebook):
    saved = json.loads((notebook.folder / "study.json").read_text())
    assert saved["seed"] == "study" and saved["arena_version"]
    assert not any(saved["forfeits"].values())
    assert len({player["fingerprint"] for player in saved["players"]}) == 4
    games = list(read_replays(notebook.folder / "study.jsonl.gz"))
    assert len(games) == saved["games"] == 4 * saved["games_each"]
    assert all(game["rules"] == Rules().as_dict() and game["clock"] is None for game in games)

    def deals(bot):
        return {
            (game["players"][1 - seat]["name"], seat, game["hands"][0]["stock"])
            for game in games
            for seat, player in enumerate(game["players"])
            if player["name"] == bot
        }

    assert deals("Searcher") == deals("Thumb") and len(deals("Thumb")) == len(games) // 2
