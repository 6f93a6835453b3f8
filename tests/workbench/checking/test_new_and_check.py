import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from arena.errors import ArenaError
from arena.packaging.archive import read_bot, write_zip
from arena.workbench.checking.runtime import _TOOLS, newer_classes, newer_tools, unavailable_imports
from arena.workbench.new import new_bot
from tests.workbench.own_bot import BOT, write_bot
from tools.harness.command import run, run_here, run_here_json, run_json

MANUAL = Path(__file__).parents[3] / "docs/workbench.md"
IN_A_TRIAL = """
def in_a_trial():
    import sys
    return bool(sys.modules["arena.sdk.printing"]._moment(sys._getframe()).game)
"""


@pytest.mark.parametrize(
    ("language", "needs"),
    {
        "python": sys.executable,
        "javascript": "node",
        "java": "javac",
        "cpp": "g++",
        "rust": "cargo",
    }.items(),
)
@pytest.mark.slow
def test_a_new_bot_passes_the_check_and_its_own_test(tmp_path, language, needs):
    if not shutil.which(needs):
        pytest.skip(f"{needs} is not installed")
    made = run_json(tmp_path, "new", "mine", "--language", language)
    checked = run_json(tmp_path, "check", "mine")
    assert checked["ok"]
    assert all(situation["met"] for situation in checked["situations"])
    for command in made["test"]:
        words = [sys.executable if word == "python" else word for word in command.split()]
        done = subprocess.run(words, cwd=tmp_path / "mine", capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"OK|pass 2|2 passed", done.stdout + done.stderr)
    if language in ("cpp", "rust"):
        assert read_bot(tmp_path / "mine").keys() - {"Cargo.lock"} == set(made["files"])


@pytest.mark.slow
def test_the_manuals_commands_work(tmp_path):
    commands = re.findall(r"^arena (.*)", MANUAL.read_text("utf-8"), re.MULTILINE)
    assert len(commands) > 5
    for command in commands:
        done = run(tmp_path, *shlex.split(command, comments=True))
        assert done.returncode == 0, (command, done.stderr)


@pytest.mark.parametrize(
    ("name", "language", "said"),
    [
        ("taken", "python", "there already"),
        ("Simple", "python", "sample bot"),
        ("my bot", "python", "letters, digits"),
        ("mine", "cobol", "python, javascript, java, cpp, rust"),
    ],
)
def test_new_refuses_and_touches_nothing(tmp_path, name, language, said):
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken/bot.py").write_text("precious")
    with pytest.raises(ArenaError, match=said):
        new_bot(tmp_path / name, language)
    assert [path.name for path in tmp_path.rglob("*")] == ["taken", "bot.py"]
    assert (tmp_path / "taken/bot.py").read_text() == "precious"


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("x = (\n", "mine.py, line 1 has a syntax error"),
        ("x = 1".encode("utf-16-le").decode(), "mine.py is not UTF-8 text"),
        ("x = 1\n", "mine.py has no Bot class"),
        (
            BOT + BOT.replace("Mine", "Other"),
            "mine.py has more than one Bot class (Mine and Other)",
        ),
        ("import not_there\n" + BOT, "mine.py imports not_there, which is not installed"),
    ],
)
def test_a_bot_that_cannot_start_is_told_the_file_and_the_cause(tmp_path, source, said):
    (tmp_path / "mine.py").write_text(source.replace("{line}", "pass"))
    assert said in run_here_json(tmp_path, "check", "mine.py", code=1)["problems"][0]


@pytest.mark.parametrize(
    ("line", "situation", "said"),
    [
        ("1 / (view.stock_size - 2)", "last stock card", "raised ZeroDivisionError"),
        ("view.discards[-1]", "empty discard pile", "raised IndexError"),
        ("assert view.knock_limit in (0, 10)", "oklahoma rules", "raised AssertionError"),
        ("if view.rules.sheets == 3: __import__('os')._exit(3)", "hollywood rules", "code 3"),
        ("return view.drawn", "upcard that may not be thrown back", "took from the discard pile"),
    ],
)
def test_check_finds_a_fault_in_its_situation(tmp_path, line, situation, said):
    checked = run_here_json(tmp_path, "check", write_bot(tmp_path, line), code=1)
    assert said in {s["name"]: s["fault"] for s in checked["situations"]}[situation]


def test_check_gives_up_on_a_bot_that_hangs(tmp_path):
    bot = write_bot(tmp_path, "__import__('time').sleep(100)")
    checked = run_here_json(tmp_path, "check", bot, "--bank", 0.5, code=1)
    assert ["ran out of time" in problem for problem in checked["problems"]] == [True]


def test_check_plays_the_trial(tmp_path):
    bot = write_bot(tmp_path, "assert not in_a_trial()", after=IN_A_TRIAL)
    [problem] = run_here_json(tmp_path, "check", bot, code=1)["problems"]
    assert "forfeited a trial game" in problem


def test_check_finds_a_fault_at_the_end_of_a_game(tmp_path):
    hook = "\n    def observe(self, event):\n        assert event.kind != 'end'\n"
    checked = run_here_json(tmp_path, "check", write_bot(tmp_path, after=hook), code=1)
    assert checked["problems"] == ["It failed as a game ended: AssertionError"]


def test_check_sees_only_the_files_that_an_upload_would_have(tmp_path):
    (tmp_path / "weights.json").write_text("{}")
    bot = write_bot(tmp_path, "open(__file__.replace('mine.py', 'weights.json')).close()")
    checked = run_here_json(tmp_path, "check", bot, code=1)
    assert "use its folder" in checked["advice"][0]
    assert f'File "{tmp_path / bot}", line' in checked["tracebacks"][0]
    assert run_here_json(tmp_path, "check", tmp_path)["ok"]


def test_check_points_out_a_misspelt_hook(tmp_path):
    methods = "".join(f"\n    def {name}(self, *_): pass\n" for name in ("knok", "helper"))
    advice = run_here_json(tmp_path, "check", write_bot(tmp_path, after=methods))["advice"]
    methods = [sentence for sentence in advice if sentence.startswith("The method")]
    assert methods == ["The method knok is never called; is it meant to be knock?"]


def test_check_names_what_an_upload_would_be_refused_for(tmp_path):
    write_bot(tmp_path, before="import typer\n")
    with (tmp_path / "weights.bin").open("wb") as weights:
        weights.truncate(200 << 20)
    imported, size = run_here_json(tmp_path, "check", tmp_path, code=1)["problems"]
    assert "mine.py, line 1 imports typer" in imported
    assert "over the limit" in size


def test_a_part_of_the_arena_that_uploads_lack_is_not_sent_to_requirements(tmp_path):
    bot = write_bot(tmp_path, before="import arena.adapters\nimport typer\n")
    problems = run_here_json(tmp_path, "check", bot, code=1)["problems"]
    own, other = sorted(problems)
    assert "--remote" in own and "Name the package" not in own
    assert "Name the package" in other


def test_a_runtime_of_the_organisers_own_may_have_other_packages(tmp_path):
    write_bot(tmp_path, before="import typer\n")
    (tmp_path / "bot.toml").write_text('runtime = "onnx"\nmain = "mine.py"\n')
    found = run_here_json(tmp_path, "check", tmp_path)
    assert found["problems"] == []
    assert "Ask the organiser whether the runtime onnx has typer." in found["advice"]


def test_only_imports_that_an_upload_needs_and_lacks_are_named(tmp_path):
    (tmp_path / "helper.py").write_text("def later():\n    from scipy import stats\n")
    (tmp_path / "train.py").write_text("import torch\n")
    lines = [
        "import json, numpy.linalg, helper, arena.sdk.engine",
        "from arena import champion, kernel, sdk, training",
        "from arena import local",
        "try:\n    import numba\nexcept ImportError:\n    numba = None",
        "if TYPE_CHECKING:\n    import pandas",
        'if __name__ == "__main__":\n    import matplotlib',
    ]
    (tmp_path / "mine.py").write_text("\r\n".join(lines), encoding="utf-8-sig")
    found = list(unavailable_imports(tmp_path / "mine.py"))
    assert found == [("mine.py", 3, "arena"), ("helper.py", 2, "scipy")]


@pytest.mark.parametrize(
    "mistake",
    [
        {"before": "open('notes.txt', 'w')\n"},
        {"line": "__import__('os').mkdir('/notes')"},
        {"line": "__import__('sqlite3').connect('notes.db').execute('pragma user_version = 1')"},
    ],
    ids=["at the start", "elsewhere", "from C code"],
)
def test_check_catches_a_write_outside_tmp(tmp_path, mistake):
    write_bot(tmp_path, **mistake)
    problem = run_here_json(tmp_path, "check", tmp_path, code=1)["problems"][-1]
    assert "only in /tmp" in problem and "notes" in problem
    assert [path.name for path in tmp_path.iterdir()] == ["mine.py"]


def test_check_allows_the_writes_that_an_upload_survives(tmp_path):
    start = """
import contextlib, os, pathlib, tempfile
with tempfile.TemporaryDirectory() as scratch:
    pathlib.Path(scratch, "notes").write_text("")
(pathlib.Path.home() / "notes").write_text("")
open(os.devnull, "w").close()
with contextlib.suppress(OSError):
    open("notes", "w")
"""
    assert run_here_json(tmp_path, "check", write_bot(tmp_path, before=start))["ok"]


@pytest.mark.parametrize(
    ("runtime", "printed", "said"),
    [
        ("python", "Python 3.14.0", "has Python 3.14, but uploads run on Python 3.12"),
        ("python", "Python 3.12.9", None),
        ("java", "openjdk 25 2025-09-16", "has Java 25, but uploads run on Java 21"),
        ("rust", "rustc 1.100.0 (59807616e 2027-04-14)", "has Rust 1.100, but"),
        ("java", "openjdk 21.0.4 2024-07-16 LTS", None),
    ],
)
def test_a_newer_language_than_the_arenas_is_pointed_out(monkeypatch, runtime, printed, said):
    tool = *_TOOLS[runtime][:2], (sys.executable, "-c", f"print({printed!r})")
    monkeypatch.setitem(_TOOLS, runtime, tool)
    files = {"bot.toml": f'runtime = "{runtime}"\nrun = "bot"'.encode()}
    assert [said in advice for advice in newer_tools(files)] == [True] * bool(said)


def test_a_class_that_the_arenas_java_cannot_load_is_named():
    def problems(major, entry="A.class"):
        jar = write_zip({entry: b"\xca\xfe\xba\xbe\0\0" + major.to_bytes(2)})
        return "".join(newer_classes({"bot.toml": b'eaai = "A"', "a.jar": jar}))

    assert problems(69).startswith("a.jar was compiled for Java 25")
    assert not problems(65) and not problems(69, "META-INF/versions/25/A.class")


def test_the_next_commands_can_be_pasted_whatever_the_folder(tmp_path):
    assert "  arena check 'my bots/mine'\n" in run_here(tmp_path, "new", "my bots/mine").stdout
