import sys

import pytest

from arena.errors import ArenaError, NotFound
from arena.packaging.archive import pack
from arena.packaging.building import build_here
from arena.packaging.spec import locate, prepared, remarks_on
from arena.seating.pipe import BotFailed


@pytest.fixture
def folder(tmp_path):
    def write(files):
        for name, text in files.items():
            path = tmp_path / "mine.v2" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return tmp_path / "mine.v2"

    return write


def test_a_folder_with_nothing_to_build_runs_where_it_is(folder):
    source = folder({"inner/a.py": ""})
    with prepared(f"{source}:depth=3") as spec:
        assert (spec.name, spec.main) == ("mine.v2", source / "inner/a.py")
        assert spec.parameters == {"depth": "3"}


def test_a_zip_is_unpacked_for_as_long_as_it_is_needed(folder, tmp_path):
    manifest = 'name = "Ada"\nruntime = "python"\nrun = "python a.py"'
    (tmp_path / "a.zip").write_bytes(pack(folder({"bot.toml": manifest, "a.py": "pass"})))
    with prepared(str(tmp_path / "a.zip")) as spec:
        assert (spec.name, spec.run) == ("Ada", (sys.executable, "a.py"))
        assert (spec.folder / "a.py").read_text() == "pass"
    assert not spec.folder.exists()


def test_a_python_files_extension_may_be_in_capitals(folder):
    with prepared(str(folder({"Mine.PY": "pass"}) / "Mine.PY")) as spec:
        assert (spec.name, spec.main.name, spec.main.read_text()) == ("Mine", "Mine.py", "pass")


@pytest.mark.parametrize("name", ["mine.PY", "mine.py.txt"])
def test_a_misnamed_python_file_in_a_folder_is_pointed_out(folder, name):
    with (
        pytest.raises(ArenaError, match=f"has {name}, .* Rename it"),
        prepared(str(folder({name: ""}))),
    ):
        pass


def test_a_build_happens_in_a_copy(folder):
    make = "import sys; open('made.py', 'w').write(' '.join(sys.argv[1:]))"
    manifest = 'main = "made.py"\nbuild = "python make.py src/*.txt lib/* *.none"'
    source = folder({"bot.toml": manifest, "make.py": make, "src/a.txt": "", "src/b.txt": ""})
    with prepared(str(source)) as spec:
        assert spec.main.read_text() == "src/a.txt src/b.txt lib/* *.none"
    assert not (source / "made.py").exists()
    assert not spec.folder.exists()


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"bot.toml": 'eaai = "A"', "arena_eaai": ""}, "needs the name arena_eaai"),
        ({"bot.toml": 'runtime = "c"\nrun = "mine"', "mine": ""}, r"write it as \./mine"),
        (
            {"bot.toml": f'main = "a.py"\nbuild = "cc{" *.c" * 2000}"', "n" * 99 + ".c": ""},
            "grows past 128 KiB",
        ),
    ],
)
def test_a_command_that_cannot_work_is_explained(folder, files, message):
    with pytest.raises(BotFailed, match=message), prepared(str(folder(files))):
        pass


def test_a_failed_build_shows_its_output(folder):
    source = folder({"bot.toml": 'main = "a.py"\nbuild = "python a.py"', "a.py": "print(1); 1/0"})
    message = r"(?s)mine.v2: The build exited with code 1:.*ZeroDivisionError"
    with pytest.raises(BotFailed, match=message), prepared(str(source)):
        pass


def test_a_builds_output_keeps_a_character_that_arrives_in_two_pieces(tmp_path):
    code = "import sys; sys.stdout.buffer.write('♠'.encode() * 21_846)"  # just over one read
    assert set(build_here(["python", "-c", code], tmp_path)) == {"♠", "…", "\n"}


@pytest.mark.parametrize(
    ("sample", "message"),
    [("javascript", r"needs node.*install Node\.js"), ("java", "needs javac.*install a JDK")],
)
def test_a_missing_tool_is_named(monkeypatch, tmp_path, sample, message):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(BotFailed, match=message), prepared(sample):
        pass


def test_a_lone_file_in_another_language_is_told_what_it_needs(folder):
    source = folder({"bot.js": "// a bot"}) / "bot.js"
    with pytest.raises(ArenaError, match=r"folder that holds its bot\.toml"), prepared(str(source)):
        pass


@pytest.mark.parametrize(
    ("name", "file", "refusal"),
    [("bot", "bot/bot.toml", "bot: bot.toml"), ("a.zip", "a.zip", "a.zip: The file is neither")],
)
def test_a_refusal_begins_with_the_bot_that_it_is_about(folder, name, file, refusal):
    source = folder({file: "= not what it should be"}) / name
    with pytest.raises(ArenaError) as refused, prepared(source):
        pass
    assert str(refused.value).startswith(refusal)


def test_the_parameters_may_be_longer_than_a_files_name():
    given = {f"weight_{number}": "0.125" for number in range(40)}
    typed = ",".join(f"{name}={value}" for name, value in given.items())
    assert locate(f"simple:{typed}")[1] == given


def test_a_parameter_that_is_given_twice_is_refused():
    with pytest.raises(ArenaError, match="parameter a is given twice"):
        locate("simple:a=1,b=2, a=3")


@pytest.mark.parametrize("text", ["~no-such-user/mine.py", "x" * 300], ids=["home", "long"])
def test_a_path_that_cannot_exist_is_not_found(text):
    with pytest.raises(ArenaError, match="is neither a file, a folder nor a sample bot"):
        locate(text)


@pytest.mark.parametrize(
    ("inside", "text", "hint"),
    [
        ("mine", "mine", "You are inside the folder mine."),
        (".", "mien", "Did you mean mine?"),
        (".", "simpel", "Did you mean simple?"),
        (".", "other", "The current folder is"),
    ],
)
def test_a_bot_that_is_not_found_comes_with_a_hint(tmp_path, monkeypatch, inside, text, hint):
    (tmp_path / "mine").mkdir()
    monkeypatch.chdir(tmp_path / inside)
    with pytest.raises(NotFound) as caught:
        locate(text)
    assert hint in str(caught.value)


def test_there_is_nothing_to_remark_on_when_no_bot_is_named():
    """As in `arena submit NAME --remote`."""
    assert remarks_on("") == []
