"""What the tests of every frozen folder do with it."""

import json
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

from arena.replays.files import read_replays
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
            yield arena

    def check_games(self, arena):
        """Returns all that the arena has, by id."""
        arena.json("replay", "download", "--out", "all.jsonl")
        games = {game["id"]: game for game in read_replays(arena.folder / "all.jsonl")}
        assert all(holds(games[game["id"]], game) for game in read_replays(self.replays))
        return games


def check_answers(arena, answers, token):
    for command, then in answers.items():
        now = arena.json(*command.split(), token=token)
        assert holds(now, then), (command, now)


def holds(now, then):
    """All that was said then is still said. More may be."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == (pytest.approx(then, abs=0.11) if isinstance(then, float) else then)
