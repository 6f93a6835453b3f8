"""Writing a file so that it appears whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from arena.errors import ArenaError


@contextmanager
def replacing(path: Path, private: bool = False) -> Iterator[IO[bytes]]:
    """Any older file stays until the block ends well. A `private` one is its owner's alone."""
    unfinished = path.parent / f".{path.name}.{os.getpid()}"
    try:
        if path.is_dir():
            raise IsADirectoryError(0, "it is a folder")
        opener = partial(os.open, mode=0o600 if private else 0o666)
        file = open(unfinished, "wb", opener=opener)  # noqa: SIM115
    except OSError as error:
        raise ArenaError(f"Cannot write {path}: {error.strerror}.") from None
    try:
        with file:
            yield file
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
