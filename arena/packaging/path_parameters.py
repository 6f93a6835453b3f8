"""A parameter that is a path: it is typed in one folder, and the bot runs in another."""

import os
import re
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile, is_zipfile

_LIKE_A_PATH = re.compile(r"[^:]*([/\\][^:]*|\.[A-Za-z]\w*)")  # and not a web address


class PlacedPath(NamedTuple):
    value: str
    remark: str = ""
    """It goes on from the parameter's name."""


def place_path(value: str, source: Path) -> PlacedPath:
    """What to give the bot at `source` for a parameter's value. Any other text is left as it is.

    The bot's own file wins over one here, because a bot runs in its own folder.
    """
    folder = source.parent if source.suffix == ".py" and not source.is_dir() else source
    if value.startswith(("~/", "~\\")):
        return PlacedPath(str(Path.home() / value[2:]))
    if not value or Path(value).is_absolute() or folder == Path.cwd().resolve():
        return PlacedPath(value)
    is_here, is_there = os.path.lexists(value), _holds(folder, value)
    if not _LIKE_A_PATH.fullmatch(value):
        hint = f"is left as text. If it means the file or folder here, write ./{value}."
        return PlacedPath(value, hint if is_here and not is_there else "")
    here, there = Path(value).absolute(), folder / value
    if is_here and not is_there:
        return PlacedPath(str(here))
    if is_here:
        return PlacedPath(value, f"means the bot's own {there}. For the one here, write {here}.")
    if is_there:
        return PlacedPath(value, f"means {there}, in the bot's own folder.")
    return PlacedPath(
        value,
        f"names no file here. If it is a path, it means {there}, because a bot runs in its own "
        "folder. Write a full path to mean another place.",
    )


def _holds(folder: Path, value: str) -> bool:
    if folder.is_file() and is_zipfile(folder):
        with ZipFile(folder) as zipped:  # whose files may all be inside one folder
            return any(f"/{Path(value).as_posix()}/" in f"/{name}/" for name in zipped.namelist())
    return os.path.lexists(folder / value)
