"""A worker that has only an invite joins an `arena serve`, and plays uploads in containers."""

import os
import shutil
import signal
import sys
from contextlib import closing
from pathlib import Path

import docker
import psutil
import pytest

import arena as package
from tests.end_to_end.faults.staging import assert_played_out
from tests.end_to_end.uploads.entrants import (
    after_its_trial,
    python_file,
    remove_sandboxes,
    sandboxes,
)
from tests.server.sandbox.images import base_image_or_skip
from tools.harness import command
from tools.harness.command import refusal
from tools.harness.running import Arena
from tools.harness.waiting import eventually

UNDO_NOHUP = """
import os, signal, sys
signal.signal(signal.SIGHUP, signal.SIG_DFL)
os.execvp(sys.argv[1], sys.argv[1:])
"""
AS_IF_SLOW = """
import sys
import arena.seating.yardstick
from arena.cli.main import main
arena.seating.yardstick.yardstick_seconds = lambda: 1.0
sys.argv = sys.argv[sys.argv.index("arena") :]
main()
"""


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    image = base_image_or_skip()
    with closing(docker.from_env()) as engine:
        with Arena(tmp_path_factory.mktemp("arena"), "--tls", python_image=image) as running:
            running.id = running.store().id
            yield running
        left = sandboxes(engine, running.id)
        remove_sandboxes(engine, running.id)
    assert not left
    assert "Traceback" not in running.log.read_text()


def connected(arena):
    listed = arena.json("admin", "worker", "list")["workers"]
    return {worker["name"] for worker in listed if worker["connected"]}


def test_it_plays_with_the_arenas_runtimes_until_it_is_revoked(arena, tmp_path):
    for name in "ann", "bea":
        arena.json("submit", name, python_file(tmp_path, f"print('{name} was here')"))
    arena.json("submit", "slow", python_file(tmp_path, after_its_trial("time.sleep(2)")))
    invite = arena.json("admin", "worker", "invite", "lab-1")["invite"]
    (tmp_path / "invite").write_text(f"{invite}\r\n", encoding="utf-8-sig")
    worker = arena.invited_worker(tmp_path / "invite", [sys.executable, "-c", AS_IF_SLOW])
    eventually(lambda: connected(arena) == {"lab-1"})

    own, store = arena.part("worker"), arena.store()
    own.suspend()
    try:
        eventually(lambda: len(store.live.worker_ids()) == 1)
        arena.json("tournament", "create", "final", "ann", "bea", "simple", "--games", 4)
        assert_played_out(arena, "final")
        # Its two seconds here would have been far less on the arena's own machine.
        arena.json("tournament", "create", "blitz", "ann", "slow", "--games", 1, "--bank", 1)
        assert_played_out(arena, "blitz")
    finally:
        own.resume()
    assert len(store.games.played_by("lab-1", "final")) == 3
    assert "of final, v. bea\n" in arena.json("logs", "ann")["log"]

    arena.json("admin", "worker", "revoke", "LAB-1")
    assert worker.wait(60) == 1
    said = worker.log.read_text()
    assert "has been revoked" in said.splitlines()[-1] and "Traceback" not in said
    assert arena.json("admin", "worker", "list")["workers"] == []
    eventually(lambda: not arena.status().problems)


def test_it_stops_with_its_terminal_and_hides_its_invite_from_other_users(arena):
    invite = arena.json("admin", "worker", "invite", "lab-2")["invite"]
    worker = arena.invited_worker(invite, [sys.executable, "-c", UNDO_NOHUP])
    eventually(lambda: connected(arena) == {"lab-2"})
    assert "gin_worker_" not in " ".join(psutil.Process(worker.pid).cmdline())
    worker.send_signal(signal.SIGHUP)
    assert worker.wait(60) == 0
    assert not connected(arena) and not arena.store().live.missed_workers()


def test_it_refuses_to_join_with_other_code(arena, tmp_path, monkeypatch):
    invite = arena.json("admin", "worker", "invite", "lab-3")["invite"]
    source = Path(package.__file__).parents[1] / "sample_bots"
    shutil.copytree(source, tmp_path / "sample_bots")
    (tmp_path / "sample_bots" / "newer.py").write_text("NEW = True\n")
    paths = [str(tmp_path), os.environ.get("PYTHONPATH", "")]
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(filter(None, paths)))
    said = refusal(command.run(tmp_path, "host", "worker", "--invite", invite))
    assert "cannot join" in said and said.count("(code ") == 2


def test_a_members_invite_is_not_a_workers(arena, tmp_path):
    said = refusal(command.run(tmp_path, "host", "worker", "--invite", arena.data / "admin.invite"))
    assert "not a worker's invite" in said
