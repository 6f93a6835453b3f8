import json
import linecache
import shutil
from pathlib import Path

import pytest

from arena.packaging.fingerprints import class_fingerprint, code_fingerprint
from arena.packaging.provenance import player_from_class
from arena.packaging.spec import SAMPLES, locate, remarks_on
from arena.sdk import Bot
from arena.sdk.loading import BotMaker, BrokenBot, load
from sample_bots.simple import Simple

CELL = """
from arena.sdk import Bot
LIMIT = 3
SUITS = {"C", "D", "H"}
def worth(card):
    return card.value + LIMIT + len(SUITS)
class Mine(Bot):
    weights = {"danger": 1.5}
    def discard(self, view):
        return max(view.legal_discards, key=lambda card: worth(card))
"""


def in_notebook(source, cell, keeps_source):
    if keeps_source:  # as IPython does
        linecache.cache[cell] = (len(source), None, source.splitlines(keepends=True), cell)
    space = {"__name__": "__main__", "value": cell}
    exec(compile(source, cell, "exec"), space)
    return class_fingerprint(space["Mine"])


@pytest.mark.parametrize("keeps_source", [True, False])
def test_a_notebook_class_is_known_by_its_code_and_what_that_uses(keeps_source):
    first = in_notebook(CELL, f"<cell 1 {keeps_source}>", keeps_source)
    assert in_notebook(f"\n\nother = 1\n{CELL}", f"<cell 2 {keeps_source}>", keeps_source) == first
    edits = [("max(", "min("), ("LIMIT = 3", "LIMIT = 4"), ("value +", "value -"), ("1.5", "2")]
    edited = {in_notebook(CELL.replace(*e), f"<{e} {keeps_source}>", keeps_source) for e in edits}
    assert len(edited - {first}) == len(edits)


def test_a_class_from_a_file_has_the_fingerprint_of_the_file():
    assert class_fingerprint(Simple) == code_fingerprint(SAMPLES / "simple.py")


def test_a_windows_checkout_and_a_zip_have_the_same_fingerprint(tmp_path):
    def checkout(name, mark=b"", end=b"\n", weights=b"\0\n"):
        (folder := tmp_path / name).mkdir()
        (folder / "bot.py").write_bytes(mark + b"import helper" + end)
        (folder / "helper.py").write_bytes(b"x = 1" + end)
        (folder / "weights.bin").write_bytes(weights)
        return folder

    linux, windows = checkout("linux"), checkout("windows", b"\xef\xbb\xbf", b"\r\n")
    (windows / "games.jsonl").write_text("{}")
    zipped = Path(shutil.make_archive(str(tmp_path / "bot"), "zip", tmp_path, "windows"))
    assert code_fingerprint(linux) == code_fingerprint(windows) == code_fingerprint(zipped)
    assert code_fingerprint(checkout("other", weights=b"\0\r\n")) != code_fingerprint(linux)
    before = code_fingerprint(linux / "bot.py")
    (linux / "helper.py").write_text("x = 2")
    assert code_fingerprint(linux / "bot.py") != before


class Tunable(Bot):
    danger = 4
    margin: float = 2
    limit = float("inf")
    fast = False
    table = Path("table.bin")
    model = "x" * 10_000


def test_every_parameter_is_recorded_as_json_can_hold_it():
    player = player_from_class("mine", Tunable, {"margin": "2.5", "fast": True, "danger": 3.0})
    assert json.loads(json.dumps(player["parameters"], allow_nan=False)) == {
        "danger": 3,
        "margin": 2.5,
        "limit": "inf",
        "fast": True,
        "table": "table.bin",
        "model": "x" * 200 + "…",
    }
    assert player["given"] == ["danger", "fast", "margin"]


@pytest.mark.parametrize("value", ["2.5", 2.5])
def test_a_fraction_for_a_whole_number_is_refused_with_advice(value):
    with pytest.raises(BrokenBot, match=r"write `danger = 4\.0` in the class"):
        BotMaker(Tunable, {"danger": value})


def test_load_says_what_is_wrong_with_a_path(tmp_path):
    with pytest.raises(BrokenBot, match="is a folder"):
        load(str(tmp_path))
    with pytest.raises(BrokenBot, match=r"gone\.py is not a file"):
        load(str(tmp_path / "gone.py"))


@pytest.mark.parametrize(
    ("value", "is_made_absolute", "remark"),
    [
        ("here.bin", True, None),
        ("./models", True, None),
        ("models", False, "write ./models"),
        ("there.bin", False, "in the bot's own folder"),
        ("both.bin", False, "For the one here, write"),
        ("neither.bin", False, "names no file here"),
        ("2.5", False, None),
        ("fast", False, None),
    ],
)
def test_a_path_parameter_is_never_silently_taken_from_the_bots_folder(
    tmp_path, monkeypatch, value, is_made_absolute, remark
):
    monkeypatch.chdir(tmp_path)
    for folder in ("bots", "models"):
        Path(folder).mkdir()
    for name in ("bots/mine.py", "bots/there.bin", "bots/both.bin", "both.bin", "here.bin"):
        Path(name).touch()
    bot = f"bots/mine.py:weights={value}"
    assert locate(bot)[1] == {"weights": str(Path.cwd() / value) if is_made_absolute else value}
    assert [remark in said for said in remarks_on(bot)] == ([True] if remark else [])
