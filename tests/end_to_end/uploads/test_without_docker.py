"""Uploads where no engine answers, and all that happens to one before and after its sandbox."""

import csv
import os
import stat
import time
from hashlib import sha256
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import pytest

from arena.errors import ArenaError
from arena.replays.files import read_replays
from arena.replays.format import arena_version
from arena.v1.arena_pb2 import Chunk
from tests.end_to_end.uploads.entrants import SAMPLES, python_file
from tests.seating.bots.tags import untagged
from tests.server.sandbox.uploads import python_source
from tools.harness.command import refusal
from tools.harness.running import Arena
from tools.harness.waiting import eventually


@pytest.fixture(scope="module", autouse=True)
def no_engine():
    """As under Compose with ARENA_DOCKER_SOCKET=/dev/null."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DOCKER_HOST", "unix:///dev/null")
        yield


@pytest.fixture(scope="module")
def arena(no_engine, tmp_path_factory):
    with Arena(tmp_path_factory.mktemp("arena"), "--trust-uploads") as running:
        yield running


def test_uploads_are_refused_with_the_reason(tmp_path):
    with Arena(tmp_path) as arena:
        said = refusal(arena.run("submit", "mine", python_file(tmp_path)))
        assert "takes no uploads" in said
        assert "Docker engine" in said
        assert "--trust-uploads" in said
        assert "--remote" in said
        assert not arena.status().problems
        assert "no bot called" in refusal(arena.run("bots", "mine"))


def test_trusted_uploads_run_as_the_workers_own_processes(arena, tmp_path):
    # Its own parent is the relay that passes on its answers.
    action = "import psutil; print('parent', psutil.Process().parent().ppid())"
    arena.json("submit", "trusted", python_file(tmp_path, action))
    results = arena.json("tournament", "create", "t", "trusted", "simple", "--games", 4, "--wait")
    assert (results["games"], [row["forfeits"] for row in results["standings"]]) == (4, [0, 0])
    log = arena.json("logs", "trusted")["log"]
    assert f"v. simple\nparent {arena.part('worker').pid}\n" in untagged(log)
    arena.json("replay", "download", "--tournament", "t", "--out", saved := tmp_path / "t.jsonl")
    assert "parent" not in saved.read_text(), "only its team may read what a bot prints"
    (version,) = arena.json("bots", "trusted")["versions"]
    for game in read_replays(saved):
        fingerprints = {player["name"]: player.get("fingerprint") for player in game["players"]}
        assert fingerprints == {"trusted": version["fingerprint"], "simple": None}
        assert game["arena_version"] == arena_version()
    assert any(f"[game {game['id']}, hand 1, move " in log for game in read_replays(saved))
    arena.json("admin", "disqualify", "trusted", "--reason", "out of the other tests' way")


def _link():
    entry = ZipInfo("other.py")
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return {entry: "bot.py"}


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (lambda: {"../outside.py": ""}, "outside.py"),
        (lambda: {"/outside.py": ""}, "outside.py"),
        (_link, "is a link"),
        (lambda: {"zeros": bytes(129 << 20)}, "limit of 128 MiB"),
        (lambda: {f"data/{n}": "" for n in range(5_000)}, "limit is 5,000"),
        (lambda: {ZipInfo("noise"): os.urandom(33 << 20)}, "limit of 32 M"),
    ],
    ids=["dots", "absolute", "link", "unpacked size", "files", "size"],
)
def test_a_bad_archive_is_refused_by_the_command_and_by_the_arena(arena, tmp_path, extra, message):
    path = tmp_path / "bot.zip"
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as zipped:
        for name, data in {"bot.py": python_source(), **extra()}.items():
            zipped.writestr(name, data)
    assert message in refusal(arena.run("submit", "bad", path))
    with path.open("rb") as file, pytest.raises(ArenaError, match=message):
        arena.admin.send(arena.admin.public.Upload, Chunk(bot="bad", filename="bot.zip"), file)
    assert arena.store().bots.get("bad") is None


def test_a_deadline_pins_the_last_timely_upload_that_passes_and_exports_it(arena, tmp_path):
    ada, bob = arena.add_member("ada", roster_id="s1"), arena.add_member("bob", roster_id="s2")
    arena.submit_remote("far", ada)
    arena.json("submit", "bobs", SAMPLES / "javascript", token=bob)
    arena.json("submit", "adas", python_file(tmp_path, "print('early')"), token=ada)

    broken = python_file(tmp_path, "raise ValueError")
    assert arena.run(
        "submit", "cys", broken, token=arena.add_member("cy", roster_id="3")
    ).returncode

    def submit(action):
        return arena.json("submit", "adas", python_file(tmp_path, action), "--no-wait", token=ada)

    worker = arena.part("worker")
    worker.suspend()  # so that these trials end after the deadline
    try:
        timely = submit("print('timely')")
        submit("raise ValueError")
        arena.json(
            "tournament", "create", "final", "--uploads-only", "--deadline", "4s", "--games", 2
        )
        deadline = arena.results("final").competition.deadline.ToNanoseconds()
        eventually(lambda: time.time_ns() > deadline)
        submit("print('late')")
        early = arena.run("admin", "export-sources", "final", "--out", tmp_path / "early.zip")
        assert "has not begun" in refusal(early)
    finally:
        worker.resume()

    standings = arena.finished("final").standings
    assert {row.bot: row.version for row in standings} == {"adas": 2, "bobs": 1}
    eventually(lambda: arena.json("bots", "adas")["bot"]["version"] == 4)

    arena.json("tournament", "show", "final", "--csv", tmp_path / "grades.csv")
    *_, last = csv.DictReader((tmp_path / "grades.csv").read_text("utf-8-sig").splitlines())
    assert [last[key] for key in ("bot", "roster_id", "state", "wins")] == [
        "cys",
        "3",
        "absent",
        "",
    ]

    out = tmp_path / "sources.zip"
    refusal(arena.run("admin", "export-sources", "final", "--out", out, token=ada))
    arena.json("admin", "export-sources", "final", "--out", out)
    with ZipFile(out) as exported:
        files = {name: exported.read(name) for name in exported.namelist()}
    rows = list(csv.DictReader(files.pop("sources.csv").decode("utf-8-sig").splitlines()))
    assert [(row["file"], row["owner"], row["roster_id"]) for row in rows] == [
        ("adas-v2.zip", "ada", "s1"),
        ("bobs-v1.zip", "bob", "s2"),
    ]
    hashes = {name: sha256(data).hexdigest() for name, data in files.items()}
    assert hashes == {row["file"]: row["sha256"] for row in rows}
    assert hashes["adas-v2.zip"] == timely["fingerprint"]
    with ZipFile(BytesIO(files["adas-v2.zip"])) as source:
        assert source.read("mine.py").decode() == python_source("print('timely')")
