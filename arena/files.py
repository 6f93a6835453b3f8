"""Reading a file, writing one so that it appears whole or not at all, and saying why that fails."""

import io
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path
from threading import get_native_id
from typing import IO

import webencodings
from typing_extensions import Buffer

from arena.errors import ArenaError


@contextmanager
def replacing(path: Path, private: bool = False, durable: bool = False) -> Iterator[IO[bytes]]:
    """Any older file stays until the block ends well. A `private` one is its owner's alone.

    A `durable` one is on the disk before it takes the older one's place.
    If the older file cannot be replaced, the new one is kept beside it and the error names it.
    A link is followed, and no one may read the new file who could not read the older one.
    """
    target, mode = file_to_replace(path), 0o600 if private else 0o666
    with explaining_write_errors(path):
        with suppress(FileNotFoundError):
            mode &= target.stat().st_mode | 0o600
        unfinished = target.with_name(f".{target.name}.{get_native_id()}")
        file = io.BufferedWriter(_UnfinishedFile(unfinished, path, mode))
    try:
        with file:
            yield file
            if durable:
                file.flush()
                with explaining_write_errors(path):
                    os.fsync(file.fileno())
    except BaseException:
        with suppress(OSError):  # it must not hide the error that brought us here
            unfinished.unlink()
        raise
    _move_into_place(unfinished, target)


def file_to_replace(path: Path) -> Path:
    """What a link leads to. Anything but a file is refused, since root could replace /dev/null."""
    with explaining_write_errors(path):
        with suppress(FileNotFoundError):
            if not stat.S_ISREG(mode := path.stat().st_mode):
                raise OSError(0, "it is a folder" if stat.S_ISDIR(mode) else "it is not a file")
        return path.resolve() if path.is_symlink() else path


def read_file(path: Path) -> bytes:
    with explaining_read_errors(path):
        if not path.is_file():  # reading a named pipe would never end
            raise ArenaError(f"Cannot read {path}: it is not a file.")
        return path.read_bytes()


def read_text(path: Path) -> str:
    """UTF-8, or the UTF-16 with a byte order mark that PowerShell writes."""
    try:
        return webencodings.decode(read_file(path), "utf-8", errors="strict")[0]
    except UnicodeDecodeError:
        raise ArenaError(
            f"{path} is not UTF-8 text. Open it in your editor, and save it as UTF-8."
        ) from None


@contextmanager
def explaining_read_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ArenaError(f"Cannot read {path}: {error.strerror}.") from None


@contextmanager
def explaining_write_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ArenaError(f"Cannot write {path}: {error.strerror}.") from None


class _UnfinishedFile(io.FileIO):
    """Explains its own failures, such as a full disk, so that the caller's are left as they are."""

    def __init__(self, unfinished: Path, path: Path, mode: int) -> None:
        super().__init__(unfinished, "w", opener=partial(os.open, mode=mode))
        self._path = path

    def write(self, data: Buffer, /) -> int:
        with explaining_write_errors(self._path):
            return super().write(data)


def _move_into_place(finished: Path, path: Path) -> None:
    """Windows cannot replace a file that is open, and the new one may hold hours of games."""
    try:
        finished.replace(path)
    except OSError as error:
        # The number goes in front, because the name's ending says how to read the file.
        names = (path.with_name(f"new-{number}-{path.name}") for number in count(1))
        with suppress(OSError):
            finished = finished.rename(next(name for name in names if not name.exists()))
        raise ArenaError(
            f"Cannot replace {path}: {error.strerror}. If another program, such as Excel, has it "
            f"open, close it there. The new file was saved as {finished} instead."
        ) from None
