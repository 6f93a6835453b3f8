"""Bots' files: stored once, sent once, private to a team, swept, missed, backed up and fetched."""

import os
import threading
import tracemalloc
from contextlib import ExitStack
from dataclasses import replace
from hashlib import sha256
from io import BytesIO
from random import Random
from zipfile import ZipFile

import pytest
from google.protobuf.empty_pb2 import Empty

from arena.address import Address
from arena.client import upload as client
from arena.client.connection import Connection
from arena.endpoint import Endpoint
from arena.errors import ArenaError, OverLimit, Unauthenticated, Unavailable
from arena.packaging import archive
from arena.packaging.archive import archive_of_changes, write_zip
from arena.packaging.bot_files import write_files
from arena.packaging.source_zip import describe, upload_fingerprint
from arena.server.bots import uploads
from arena.server.bots.rpc import WORKERS_KEY
from arena.server.health import stored_files
from arena.server.people import members
from arena.server.results import exports
from arena.server.store import Store, backup, keys
from arena.server.store.bots import bytes_used
from arena.server.store.files import PIECE_BYTES
from arena.server.store.transactions import transaction
from arena.server.workers.fetched_files import FetchedFiles, own_apis
from arena.v1.arena_pb2 import PolicyChange
from arena.v1.files_pb2 import VersionFiles
from arena.v1.storage_pb2 import Holder, Loss
from arena.v1.things_pb2 import Player
from tests import patient_http
from tests.server.service.entering_class import course  # noqa: F401
from tests.server.store.test_scripts import store, url  # noqa: F401
from tests.server.web.site_only import serving, serving_workers
from tools.harness import command

# ruff: noqa: F811

WEIGHTS = Random(1).randbytes(1_200_000)  # more than one message holds
HASH = sha256(WEIGHTS).hexdigest()


def bot(code="1"):
    return {"bot.py": code.encode(), "data/é.bin": WEIGHTS, "empty": b""}


def send(course, member, name, zipped):
    version = uploads.upload(course.store, course.caller(member), name, "a.zip", BytesIO(zipped))
    return Player(name=name, version=version.number)


def download(course, name, version=0):
    return b"".join(exports.source(course.store, course.admin, name, version)[1])


def unzipped(data):
    with ZipFile(BytesIO(data)) as zipped:
        return {name: zipped.read(name) for name in zipped.namelist()}


def token(course, member):
    return course.store.people.issue_token(Holder(member=course.caller(member).member.key))


def connection(target, token):
    return Connection(replace(Address.parse(target), token=token))


def test_a_fingerprint_is_the_same_in_every_release():
    assert upload_fingerprint({"é/a.py": b"a", "b": b""}) == (
        "c7e7e7213e61df8fdd3bfa1a5a3786b7a1431c806facacdc4b95357ca8bd3fb6"
    )


def test_the_command_sends_only_what_its_team_has_not_sent(course, tmp_path, monkeypatch):
    sizes, real = [], client.archive_of_changes
    monkeypatch.setattr(client, "archive_of_changes", lambda *a: sizes.append(real(*a)) or real(*a))
    with serving(course.store) as (_, target):
        for member, name, code in ("Ada", "one", "1"), ("Dee", "two", "2"), ("Ben", "ben", "3"):
            write_files(bot(code), tmp_path / name)
            with connection(target, token(course, member)) as arena:
                version = client.upload(arena, name, str(tmp_path / name))
            zipped = download(course, name)
            assert unzipped(zipped) == bot(code)
            assert version.fingerprint == sha256(zipped).hexdigest()
            assert version.fingerprint == upload_fingerprint(bot(code))
    assert [len(sent) > 1000 for sent in sizes] == [True, False, True]
    assert len(course.store.files.names()) == 5
    rows = course.store.bots.files_of_all(course.store.bots.get_many(["one", "two"]))
    assert 0 < bytes_used(rows) - len(WEIGHTS) < 1000


def test_a_hash_gives_another_team_neither_the_file_nor_word_of_it(course):
    send(course, "Ada", "ada", write_zip(bot()))
    assert uploads.find_unchanged(course.store, course.caller("Dee"), "new", [HASH, "../x"])
    assert not uploads.find_unchanged(course.store, course.caller("Ben"), "ben", [HASH])
    with pytest.raises(ArenaError, match="not an upload of yours"):
        uploads.find_unchanged(course.store, course.caller("Ben"), "ada", [HASH])
    refusals = set()
    for digest in HASH, "0" * 64, "../lock":
        with pytest.raises(ArenaError, match="no such file from your team") as refusal:
            send(course, "Ben", "ben", archive_of_changes(bot(), {"data/é.bin": digest}))
        refusals.add(str(refusal.value))
    assert len(refusals) == 1


@pytest.mark.parametrize(
    ("data", "copies", "what"),
    [(WEIGHTS, 28, "zip"), (bytes(1 << 22), 33, "unp")],
    ids=["zipped", "unpacked"],
)
def test_files_that_are_not_sent_count_towards_the_limits(course, data, copies, what):
    send(course, "Ada", "ada", write_zip({"bot.py": b"", "0": data}))
    before, named = course.store.files.names(), map(str, range(copies))
    unchanged = dict.fromkeys(named, sha256(data).hexdigest())
    files = dict.fromkeys(unchanged, b"") | {"bot.py": b"new"}
    with pytest.raises(OverLimit, match=f"The {what}.* bot is over the limit"):
        send(course, "Ada", "ada", archive_of_changes(files, unchanged))
    assert course.store.files.names() == before


def test_a_bot_that_fits_only_when_it_is_compressed_is_sent_so(course, tmp_path, monkeypatch):
    for module in archive, client:
        monkeypatch.setattr(module, "LARGEST_ARCHIVE", 1_100_000)
    files = {"bot.py": b"", "weights": WEIGHTS.translate(bytes(range(128)) * 2)}
    write_files(files, tmp_path / "bot")
    with serving(course.store) as (_, target), connection(target, token(course, "Ada")) as arena:
        client.upload(arena, "ada", str(tmp_path / "bot"))
    assert unzipped(download(course, "ada")) == files


def test_an_upload_that_is_refused_leaves_no_file_and_a_failed_one_stays(course):
    members.set_policy(course.store, course.admin, PolicyChange(megabytes_per_team=2))
    for code in "123":
        uploads.fail_trial(course.store, send(course, "Ada", "ada", write_zip(bot(code))), "No.")
    course.passes(send(course, "Ada", "ada", write_zip(bot("4"))))
    before = course.store.files.names()
    with pytest.raises(OverLimit, match="does not fit"):
        send(course, "Ada", "next", write_zip(bot() | {"more": WEIGHTS[1:]}))
    assert course.store.files.names() == before
    assert unzipped(download(course, "ada", 2)) == bot("2")


@pytest.mark.parametrize("cut", [-11, -5, 0])
def test_a_large_module_is_searched_for_its_bot_without_being_in_memory(course, cut):
    padding = b"#" * (32 * PIECE_BYTES + cut - 1) + b"\n"
    files = {"a.py": padding + b"class A(Bot): ...", "b.py": padding + b"class B(Bottle): ..."}
    zipped = write_zip(files)
    tracemalloc.start()
    try:
        send(course, "Ada", "ada", zipped)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < len(padding) / 2


def test_a_file_and_its_name_are_synced_before_redis_names_it(course, monkeypatch, tmp_path):
    synced, real = {}, os.fsync

    def note(descriptor):
        real(descriptor)
        synced[os.fstat(descriptor).st_ino] = course.store.redis.exists(keys.FILES)

    monkeypatch.setattr(os, "fsync", note)
    send(course, "Ada", "ada", write_zip(bot()))
    paths = [tmp_path, tmp_path / "files", *(tmp_path / "files").iterdir()]
    assert synced == {path.stat().st_ino: 0 for path in paths}
    assert list(synced)[-1] == (tmp_path / "files").stat().st_ino


def test_a_file_is_swept_once_it_has_had_no_name_for_two_sweeps(course, tmp_path):
    store, sweeper = course.store, stored_files.Sweeper(course.store)
    for code in "12":
        send(course, "Ada", "ada", write_zip(bot(code)))
    (tmp_path / "files/unfinished-left").touch()
    (tmp_path / "files/notes.txt").touch()
    transaction(store.bots.drop_files)("ada", 1)
    again = store.files.add([b"about to be named"])
    os.utime(tmp_path / "files" / again.sha256, (1, 1))
    before = store.files.names()
    sweeper.sweep()
    for key, value in (keys.HOLD, Loss().SerializeToString()), (keys.RESTORING, "someone"):
        store.redis.set(key, value)
        sweeper.sweep()
        store.redis.delete(key)
    assert store.files.names() == before
    store.files.add([b"about to be named"])
    sweeper.sweep()
    assert before - store.files.names() == {"unfinished-left", sha256(b"1").hexdigest()}
    assert unzipped(download(course, "ada", 2)) == bot("2")
    with pytest.raises(ArenaError, match="were not kept"):
        download(course, "ada", 1)


@pytest.mark.parametrize("its_own", [{}, {"bot.py": describe(b"elsewhere")}])
def test_another_arenas_redis_sweeps_nothing_away(course, its_own):
    store = course.store
    send(course, "Ada", "ada", write_zip(bot()))
    before = store.files.names()
    store.redis.delete(keys.FILES)
    transaction(store.bots.files.put)("other@1", VersionFiles(source=its_own))
    sweeper = stored_files.Sweeper(store)
    for _ in range(2):
        sweeper.sweep()
    assert store.files.names() == before


def test_a_lost_file_stops_no_sweep_and_is_not_missed_once_it_is_retired(course, tmp_path):
    store = course.store
    for code in "123":
        send(course, "Ada", "ada", write_zip(bot(code)))
    (tmp_path / "files" / sha256(b"3").hexdigest()).unlink()
    sweeper, missing = stored_files.Sweeper(store), stored_files.MissingFiles(store)
    before = store.files.names()
    sweeper.sweep()
    transaction(store.bots.drop_files)("ada", 1)
    sweeper.sweep(), sweeper.sweep()
    assert before - store.files.names() == {sha256(b"1").hexdigest()}
    missing.check(), missing.check()
    assert missing.problem
    transaction(store.bots.drop_files)("ada", 3)
    missing.check()
    assert not missing.problem


@pytest.mark.parametrize("harm", [os.unlink, lambda path: path.write_bytes(b"?")])
def test_a_backup_saves_all_but_a_lost_file_and_says_so(course, url, tmp_path, harm):
    for code in "12":
        course.passes(send(course, "Ada", "ada", write_zip(bot(code))))
    original, secret = course.store, token(course, "admin")
    with serving(course.store) as (site, target):
        words = tmp_path, "admin", "backup", "all.backup"
        assert command.run_here(*words, url=target, token=secret).returncode == 0
        whole = (tmp_path / "all.backup").read_bytes()
        harm(tmp_path / "files" / sha256(b"1").hexdigest())
        done = command.run_here(*words, url=target, token=secret)
        headers = {"Authorization": f"Bearer {secret}", "Origin": site}
        page = patient_http.post(f"{site}/staff/settings/backup", headers=headers)
    assert done.returncode == 1 and "ada@1" in done.stderr and "ada@2" not in done.stderr
    assert (tmp_path / "all.backup").read_bytes() == whole
    assert ".incomplete" in page.headers["Content-Disposition"]
    for n, saved in enumerate([(tmp_path / "all.backup.incomplete").read_bytes(), page.content]):
        original.redis.flushall()
        course.store = Store(url, tmp_path / f"elsewhere{n}")
        with course.store.redis:
            backup.restore(course.store, BytesIO(saved))
            assert unzipped(download(course, "ada", 2)) == bot("2")
            (missing := stored_files.MissingFiles(course.store)).check()
            assert "Files of 1 of" in missing.problem and "backups lack" in missing.problem


@pytest.mark.parametrize("harm", [os.unlink, lambda path: path.write_bytes(WEIGHTS[::-1])])
def test_a_lost_file_is_missed_loudly_and_the_same_upload_mends_it(course, tmp_path, caplog, harm):
    send(course, "Ada", "ada", write_zip(bot()))
    missing = stored_files.MissingFiles(course.store)
    harm(tmp_path / "files" / HASH)
    for read in (lambda: download(course, "ada"), lambda: list(backup.back_up(course.store))):
        with pytest.raises(Unavailable, match=f"{HASH} is damaged, or is missing"):
            read()
    missing.check()
    assert "Files of 1 of the uploaded" in missing.problem and "ada@1" in caplog.text
    assert not uploads.find_unchanged(course.store, course.caller("Ada"), "ada", [HASH])
    assert send(course, "Ada", "ada", write_zip(bot())).version == 1
    missing.check()
    assert not missing.problem and unzipped(download(course, "ada")) == bot()


def test_the_same_files_make_a_new_version_if_the_build_is_lost(course, tmp_path):
    course.submit("Ada", "ada", "same")
    assert course.send("Ada", "ada", "same").version == 1
    (tmp_path / "files" / sha256(b"{}").hexdigest()).unlink()
    assert course.send("Ada", "ada", "same").version == 2


def test_a_backup_has_each_file_once_and_restores_it_elsewhere(course, url, tmp_path):
    for code in "12":
        course.passes(send(course, "Ada", "ada", write_zip(bot(code))))
    names, zipped = course.store.files.names(), download(course, "ada", 1)
    saved = b"".join(backup.back_up(course.store))
    assert len(saved) < 1.1 * len(WEIGHTS)
    course.store.redis.flushall()
    course.store = elsewhere = Store(url, tmp_path / "elsewhere")
    with elsewhere.redis:
        backup.restore(elsewhere, BytesIO(saved))
        assert elsewhere.files.names() == names and download(course, "ada", 1) == zipped


def test_a_worker_fetches_checks_and_caches_within_its_room(course, url, tmp_path):
    parts = {name: name.encode() * 700_000 for name in "abc"}
    listing = {name: course.store.files.add([data]) for name, data in parts.items()}
    stopping, elsewhere = threading.Event(), Store(url, tmp_path / "no data folder")
    worker = FetchedFiles(lambda: own_apis(elsewhere), stopping, room=1_500_000)
    files = worker.open(listing)
    with ExitStack() as stack:
        stack.enter_context(elsewhere.redis)
        with serving_workers(course.store):
            assert [files[name] for name in "abac"] == [parts[name] for name in "abac"]
            cache = worker._path(listing["a"]).parent
            assert {path.name for path in cache.iterdir()} == {listing[n].sha256 for n in "ac"}
            worker._path(listing["a"]).write_bytes(b"tampered with")
            assert files["a"] == parts["a"]
            assert worker.keep({"w": WEIGHTS}, listing) == {"w": describe(WEIGHTS)}
            assert course.store.files.read(describe(WEIGHTS)) == WEIGHTS
            with pytest.raises(Unavailable, match="is missing"):
                worker.open({"x": describe(b"never stored")})["x"]
        stopping.set()
        assert worker.open({"w": describe(WEIGHTS)})["w"] == WEIGHTS
        with pytest.raises(Unavailable, match="No API is running"):
            files["b"]
    assert not (tmp_path / "no data folder").exists()


def test_a_worker_fetches_every_file_over_one_channel(course, monkeypatch):
    opened, real = [], Endpoint.channel
    monkeypatch.setattr(Endpoint, "channel", lambda *a, **k: opened.append(a) or real(*a, **k))
    parts = {name: name.encode() for name in "abc"}
    listing = {name: course.store.files.add([data]) for name, data in parts.items()}
    with serving_workers(course.store):
        files = FetchedFiles(lambda: own_apis(course.store), threading.Event())
        assert files.open(listing) == parts
    assert len(opened) == 1


def test_the_arenas_own_worker_does_not_show_that_its_public_address_works(course):
    peers = []
    with serving(course.store, note_peer=peers.append) as (_, target):
        for token in WORKERS_KEY, "any other":
            with connection(target, token) as arena, pytest.raises(Unauthenticated):
                arena.call(arena.public.ListBots, Empty())
            assert bool(peers) == (token != WORKERS_KEY)


def test_the_workers_key_opens_nothing_else(course):
    with serving(course.store) as (_, target), connection(target, WORKERS_KEY) as arena:
        with pytest.raises(Unauthenticated):
            arena.call(arena.public.ListBots, Empty())
        outside = describe(b"")
        outside.sha256 = "../receipt.json"
        with pytest.raises(ArenaError, match="is a SHA-256"):
            list(arena.stream(arena.files.Fetch, outside))


def part(name, text, more=""):
    return f'--x\r\nContent-Disposition: form-data; name="{name}"{more}\r\n\r\n{text}\r\n'


FILE = part("file", "pass", '; filename="bot.py"')


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (part("name", "ada") + FILE, "did not arrive whole"),
        ("nonsense", "did not arrive whole"),
        (part("name", "a" * 20_000) + FILE + "--x--", "16 KB at most"),
        (part("name", "ada") + FILE * 2 + "--x--", "too many fields"),
        (part("name", "ada") + part("file", "", '; filename=""') + "--x--", "Choose a .py"),
    ],
    ids=["cut short", "no form", "long field", "two files", "no file"],
)
def test_a_bad_form_is_refused_and_leaves_nothing(course, body, said):
    with serving(course.store) as (site, _):
        headers = {"Authorization": f"Bearer {token(course, 'Ada')}", "Origin": site}
        headers["Content-Type"] = "multipart/form-data; boundary=x"
        answer = patient_http.post(f"{site}/account/upload", content=body, headers=headers)
    assert answer.status_code == 400 and said in answer.text
    assert not course.store.files.names() and not course.store.bots.get("ada")
