"""Runs a compiled EAAI-2021 player on the plain protocol. docs/other-languages.md describes it."""

from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

_FOLDER = "arena_eaai"  # also the adapter's Java package, so that it hides no class of the player's
_MAIN_CLASS = f"{_FOLDER}.Adapter"
_SOURCES = ("Adapter.java", "Game.java", "Json.java", "Player.java")


def install(
    folder: Path, class_name: str, classpath: Sequence[str], path_separator: str
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Copy the adapter's source into `folder`. Returns the commands that build and run it there."""
    (folder / _FOLDER).mkdir(exist_ok=True)
    for name in _SOURCES:
        (folder / _FOLDER / name).write_bytes(files(__name__).joinpath(name).read_bytes())
    build = ("javac", *(f"{_FOLDER}/{name}" for name in _SOURCES))
    run = ("java", "-cp", path_separator.join([*classpath, "."]), _MAIN_CLASS, class_name)
    return build, run


def runs_adapter(run: Sequence[str]) -> bool:
    """Whether this is a command that `install` gave."""
    return _MAIN_CLASS in run
