"""Imports a bot's file into the surroundings that `python bot.py` would give it.

The file runs under a private name, so that its `if __name__ == "__main__":` block does not.
"""

import importlib.util
import os
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from arena.sdk.siblings import PRIVATE, SiblingsFirst, library_namesakes, sibling

FOR_WORKERS = "ARENA_LOADED_BOT"

namesakes: dict[str, Path] = {}
"""The imported bot's files that have a library's name, by that name."""


def import_script(path: Path) -> ModuleType:
    """`path` is absolute. This changes the whole process, which is meant to hold one bot."""
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    namesakes.clear()
    namesakes.update(library_namesakes(path.parent))
    if names := {name for name in namesakes if sibling(path, name)}:
        SiblingsFirst(path.parent, names).install()
    private = PRIVATE + path.stem.replace(".", "_")
    loader = SourceFileLoader(private, str(path))
    spec = importlib.util.spec_from_file_location(private, path, loader=loader)
    assert spec
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    os.environ[FOR_WORKERS] = str(path)
    sys.modules["__main__"] = _Main(module, sys.modules["__main__"])
    loader.exec_module(module)
    if path.stem not in namesakes:  # for the pickles of a training script that imported the bot
        sys.modules.setdefault(path.stem, module)
    return module


def import_parents_script() -> ModuleType:
    """In a worker process, import the bot that started it."""
    return import_script(Path(os.environ[FOR_WORKERS]))


class _Main(ModuleType):
    """Stands in for `__main__`, where a pickle made by `python bot.py` looks for its classes."""

    def __init__(self, bot: ModuleType, host: ModuleType) -> None:
        super().__init__("__main__")
        self.__bot = bot
        self.__host: ModuleType = host.__host if isinstance(host, _Main) else host
        # A worker that multiprocessing spawns begins by running the module that this names.
        self.__spec__ = importlib.util.find_spec("arena.sdk.spawned")

    def __repr__(self) -> str:
        return f"<module '__main__' from {self.__bot.__file__!r}>"  # as in pickle's errors

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__bot if hasattr(self.__bot, name) else self.__host, name)
