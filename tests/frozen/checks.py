"""What the tests of every frozen folder do with it."""

import gzip
import json
import shutil
from collections import defaultdict
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

import pytest
from google.protobuf.proto import parse_length_prefixed

from arena.replays.files import read_replays
from arena.server.store import items, keys
from arena.server.store.connection import FORMAT
from arena.v1.storage_pb2 import Item
from arena.v1.things_pb2 import Player
from tools.harness.running import Arena

SOURCES = ("data folder", "backup")


class Frozen:
    def __init__(self, name):
        self.folder = Path(__file__).with_name(name)
        self.replays = self.folder / "replays.jsonl.gz"
        self.expected = json.loads((self.folder / "expected.json").read_text())

    def lines(self, file):
        return (self.folder / file).read_text().splitlines()

    @contextmanager
    def opened(self, source, tmp_path, flags=("--trust-uploads",)):
        """A running arena, made from one of `SOURCES`."""
        if source == "data folder":
            shutil.copytree(self.folder / "data", tmp_path / "data")
        with Arena(tmp_path, *flags) as arena:
            if source == "backup":
                arena.json("admin", "restore", self.folder / "arena.backup")
            elif self.folder.name != f"format-{FORMAT}":
                self.check_backed_up(arena.data)
            check_sources(arena)
            yield arena

    def check_backed_up(self, data):
        """The upgrade's own backup has all that the old release's had, in that release's format."""
        (made,) = data.glob("backups/before-upgrade-*")
        theirs, ours = contents(self.folder / "arena.backup"), contents(made)
        assert ours["format"] == theirs["format"] and ours["games"] >= theirs["games"]
        assert all(ours[table] == theirs[table] for table in (keys.MEMBERS, keys.BOTS))

    def check_games(self, arena):
        """Returns all that the arena has, by id."""
        arena.json("replay", "download", "--out", "all.jsonl")
        games = {game["id"]: game for game in read_replays(arena.folder / "all.jsonl")}
        assert all(holds(games[game["id"]], game) for game in read_replays(self.replays))
        return games


def check_sources(arena):
    """Each upload that was kept comes out as the zip whose hash is its fingerprint."""
    bots = arena.store().bots
    uploads = [bot.name for bot in bots.all() if bot.kind == "upload"]
    versions = [v for name in uploads for v in bots.versions(name).all() if v.state != "failed"]
    assert versions
    for version in versions:
        asked = Player(name=version.bot, version=version.number)
        chunks = arena.admin.stream(arena.admin.review.GetSource, asked)
        assert sha256(b"".join(chunk.data for chunk in chunks)).hexdigest() == version.fingerprint


def contents(backup):
    found = defaultdict(set)
    with gzip.open(backup) as file:
        found["format"].add(parse_length_prefixed(Item, file).format)
    with backup.open("rb") as file:
        for item in items.decode(file, "The backup"):
            found[item.row.table].add((item.row.key, item.row.value))
            found["games"] |= {(item.games.match.id, game.number) for game in item.games.games}
    return found


def check_answers(arena, answers, token, now_for_staff=()):
    """Some answers held what a classmate may no longer see. The staff must still be told it all."""
    for command, then in answers.items():
        now = arena.json(*command.split(), token=None if command in now_for_staff else token)
        assert holds(now, then), (command, now)


def holds(now, then):
    """All that was said then is still said. More may be."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == (pytest.approx(then, abs=0.11) if isinstance(then, float) else then)
