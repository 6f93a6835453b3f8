"""A file that cannot be written gets a message with the cause, and no finished work is lost."""

import os
import resource
import subprocess
from pathlib import Path

import pytest

from arena.address import Address
from arena.client.login import save_login
from arena.errors import ArenaError
from arena.files import read_text, replacing
from arena.replays.files import read_replays, writing
from tools.harness.command import ARENA, environment, refusal, run_here
from tools.harness.ports import free_port


def deny(*_):
    """What Windows answers for a file that another program has open."""
    raise PermissionError(13, "Access is denied")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_each_new_file_is_kept_beside_one_that_is_open_in_excel(tmp_path, monkeypatch):
    (tmp_path / "grades.csv").write_bytes(b"old")
    monkeypatch.setattr(Path, "replace", deny)
    for number in (1, 2):
        with (
            pytest.raises(ArenaError, match=f"Excel.* saved as .*new-{number}-grades.csv"),
            replacing(tmp_path / "grades.csv", private=True) as file,
        ):
            file.write(b"%d" % number)
    expected = {"grades.csv": b"old", "new-1-grades.csv": b"1", "new-2-grades.csv": b"2"}
    assert contents(tmp_path) == expected
    assert (tmp_path / "new-1-grades.csv").stat().st_mode & 0o777 == 0o600


def test_games_that_could_not_replace_their_file_can_still_be_read(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "replace", deny)
    done = run_here(tmp_path, "play", "simple", "random", "--games", 2, "--out", "games.jsonl.gz")
    assert "saved as new-1-games.jsonl.gz" in refusal(done)
    assert len(list(read_replays(tmp_path / "new-1-games.jsonl.gz"))) == 2


def test_a_locked_replay_file_is_not_mistaken_for_another_kind_of_file(tmp_path, monkeypatch):
    (tmp_path / "games.jsonl").touch()
    monkeypatch.setattr(Path, "open", deny)
    with pytest.raises(ArenaError, match="Access is denied"), writing(tmp_path / "games.jsonl"):
        pass


def test_running_out_of_room_keeps_the_older_file(tmp_path):
    (tmp_path / "games.jsonl").write_bytes(b"\n")
    done = subprocess.run(
        [*ARENA, "play", "simple", "random", "--games", "20", "--out", "games.jsonl"],
        cwd=tmp_path,
        env=environment(tmp_path) | {"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        capture_output=True,
        text=True,
    )
    assert refusal(done) == "Cannot write games.jsonl: File too large."
    assert contents(tmp_path) == {"games.jsonl": b"\n"}


def test_a_failure_of_the_caller_is_not_blamed_on_the_file(tmp_path):
    with pytest.raises(BrokenPipeError), replacing(tmp_path / "grades.csv"):
        raise BrokenPipeError
    assert contents(tmp_path) == {}


def test_a_file_is_written_through_a_link_and_stays_private(tmp_path):
    (real := tmp_path / "real.csv").touch(0o600)
    (link := tmp_path / "link.csv").symlink_to(real.name)
    with replacing(link) as file:
        file.write(b"new")
    assert link.is_symlink()
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (b"new", 0o600)


def test_a_pipe_or_a_device_is_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(ArenaError, match="pipe: it is not a file"), writing(pipe):
        pass
    backup = run_here(tmp_path, "admin", "backup", pipe, url=f"127.0.0.1:{free_port()}")
    assert "pipe: it is not a file" in refusal(backup)
    assert pipe.is_fifo()


def test_a_login_with_nowhere_to_go(tmp_path, monkeypatch):
    (tmp_path / "config").touch()
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    with pytest.raises(ArenaError, match=r"Cannot write .*login: Not a directory"):
        save_login(Address("127.0.0.1"))


def test_text_is_read_as_windows_saves_it_or_else_refused(tmp_path):
    path = tmp_path / "invite.txt"
    for encoding in "utf-8", "utf-8-sig", "utf-16":
        path.write_text("José", encoding=encoding)
        assert read_text(path) == "José"
    path.write_text("José", encoding="cp1252")
    with pytest.raises(ArenaError, match="save it as UTF-8"):
        read_text(path)
