"""The tests' real `arena serve`, for benchmarks. It has no annotations, so it is taken as Any."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any


@contextmanager
def hosted_arena(*flags: str, **settings: object) -> Iterator[Any]:
    """A tests.hosted.running.Arena in a throw-away folder."""
    running = import_module("tests.hosted.running")
    with TemporaryDirectory() as folder, running.Arena(Path(folder), *flags, **settings) as arena:
        yield arena
