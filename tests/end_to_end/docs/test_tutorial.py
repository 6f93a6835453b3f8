"""docs/tutorial.md, followed from its own text against a real arena."""

import re
import subprocess
import zipfile

import pytest

from tests.end_to_end.docs.guides import Guide, blocks
from tools.harness import command
from tools.harness.running import Arena

# tests/end_to_end/install covers installing, and tests/workbench/human covers playing by hand.
NOT_RUN = ["mkdir", "cd", "python3 -m venv", "source", "pip install", "arena play simple --human"]
PAGE = list(blocks("tutorial.md"))


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    with Arena(tmp_path_factory.mktemp("arena"), "--trust-uploads") as running:
        running.json("tournament", "create", "final", "--deadline", "7d")
        yield running


@pytest.fixture(scope="module")
def student(arena, tmp_path_factory):
    """Has followed the whole page."""
    invite = re.search(r"arena://\S+", arena.run("admin", "member", "add", "Ada").stdout)[0]
    guide = Guide("tutorial.md", tmp_path_factory.mktemp("gin"), not_run=NOT_RUN)
    subprocess.run(
        [*command.ARENA, *guide.take("arena login")[1:]],
        env=command.environment(guide.folder),
        input=f"{invite}\n",
        text=True,
        check=True,
    )
    guide.finish()
    return guide


def printed_and_shown(student, start):
    """For each command that begins so, what it printed and the output that the page shows."""
    printed = [done.stdout for line, done in student.finished if line.startswith(start)]
    shown = [
        next(later.text for later in PAGE[place:] if later.language == "text")
        for place, block in enumerate(PAGE)
        if block.language == "sh" and block.text.startswith(start)
    ]
    assert printed
    return list(zip(printed, shown, strict=True))


def without_times(text):
    return re.sub(r"\d+ games, .* s, seed 1|closes on .*", "", text).split()


@pytest.mark.parametrize("start", ["arena play mine", "arena submit"])
def test_the_page_shows_what_is_printed(student, start):
    for printed, shown in printed_and_shown(student, start):
        assert without_times(printed) == without_times(shown)


def test_the_second_bot_clearly_beats_simple_and_passes_the_check(student):
    standings = student.output("arena play mine")
    assert re.search(r"^ *1 +mine ", standings, re.MULTILINE) and "≈" not in standings
    ((printed, shown),) = printed_and_shown(student, "arena check")
    assert printed.endswith(shown)


def test_the_analysis_finds_the_mistake_that_the_page_explains(student):
    """The costs and their order depend on the judge's weights, so they are not asserted."""
    habit = r"It drew from the stock\. Taking \w\w was better, and would have made the meld"
    assert re.search(habit, student.output("arena replay analyse"))

    view = next(line for line, _ in student.finished if line.startswith("arena replay view"))
    game, hand, move = map(int, re.findall(r"\d+", view))
    arguments = "replay", "analyse", "games.jsonl", "--bot", "mine", "--game", game
    mistakes = command.run_json(student.folder, *arguments)["mistakes"]
    (mistake,) = [found for found in mistakes if (found["hand"], found["move"]) == (hand, move)]
    assert (mistake["played"], mistake["best"], mistake["upcard"]) == ("stock", "take", "6D")
    assert f"{mistake['cards']}\n" in [block.text for block in PAGE]
    (viewer,) = student.folder.glob("*.html")
    assert "Taking 6D was better" in viewer.read_text(encoding="utf-8")


def test_the_fix_is_confirmed_and_is_the_version_that_counts(student, arena):
    ((printed, shown),) = printed_and_shown(student, "arena compare")
    assert printed.splitlines()[0] == shown.splitlines()[0] == "mine is better than old.py."
    arena.json("source", "ada-bot", "--version", 2, "--out", saved := student.folder / "v2.zip")
    assert "<= deadwood" in zipfile.Path(saved, "bot.py").read_text()
