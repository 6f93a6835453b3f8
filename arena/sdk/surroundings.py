"""Lets several bots' files share a process, although each is loaded as if it had one to itself.

Loading a file changes the import system, and the bot expects to run in its own folder. Those
changes are kept in the bot's `Surroundings`, and are in force only while that bot runs.
"""

# ruff: noqa: PTH100, PTH109  (the import system deals in text, and this runs at every turn)

import builtins
import importlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from arena.sdk.script import FOR_WORKERS
from arena.sdk.siblings import ARENA_PACKAGES, PRIVATE, SiblingsFirst

_current: "Surroundings | None" = None


class Surroundings:
    """The working directory, import path and own modules of the bot whose file is `main`."""

    def __init__(self, folder: Path, main: Path) -> None:
        importlib.invalidate_caches()
        # Absolute, or the empty entry of a notebook would put the bot's folder before libraries.
        self._first_path = [os.path.abspath(entry) for entry in sys.path]
        self._home = str(main.parent)
        self._folder, self._path = str(folder), self._first_path[:]
        self._importers: tuple[Any, Any] = builtins.__import__, importlib.import_module
        # Cached bytecode would hide an edit that is made within a second and keeps the length.
        self._no_bytecode = True
        self._for_workers = ""
        self._finders: list[SiblingsFirst] = []
        # None hides a module that the caller imported from this folder, which may be out of date.
        self._modules: dict[str, Any] = dict.fromkeys(self._own_modules())
        self._modules["__main__"] = sys.modules["__main__"]
        self._module_count = 0

    def enter(self) -> None:
        self._exchange()
        sys.meta_path += self._finders
        self._module_count = len(sys.modules)

    def leave(self) -> None:
        if len(sys.modules) != self._module_count:  # the bot has imported something
            self._modules = dict.fromkeys(self._own_modules()) | self._modules
            self._finders = [each for each in sys.meta_path if isinstance(each, SiblingsFirst)]
        for finder in self._finders:
            sys.meta_path.remove(finder)
        self._exchange()

    def _exchange(self) -> None:
        """Put what is kept here in force, and keep what was in force."""
        folder = os.getcwd()
        os.chdir(self._folder)
        self._folder = folder
        sys.path, self._path = self._path, sys.path
        sys.dont_write_bytecode, self._no_bytecode = self._no_bytecode, sys.dont_write_bytecode
        importers = builtins.__import__, importlib.import_module
        (builtins.__import__, importlib.import_module), self._importers = self._importers, importers
        os.environ[FOR_WORKERS], self._for_workers = (
            self._for_workers,
            os.environ.get(FOR_WORKERS, ""),
        )
        for name, module in self._modules.items():
            self._modules[name] = sys.modules.pop(name, None)
            if module is not None:
                sys.modules[name] = module

    def _own_modules(self) -> list[str]:
        """Those in the bot's folder, or in one that it put on the path. Libraries are shared."""
        roots = {self._home}
        if _current is self:
            added = (entry for entry in sys.path if entry not in self._first_path)
            roots |= {os.path.abspath(entry) for entry in added if "site-packages" not in entry}
        modules = dict(sys.modules)
        tops = {
            name
            for name, module in modules.items()
            if name.startswith(PRIVATE) or ("." not in name and _root_of(name, module) in roots)
        }
        tops -= {*ARENA_PACKAGES, "__main__"}
        return [name for name in modules if name.partition(".")[0] in tops]


def _root_of(name: str, module: object) -> str:
    """The entry of the import path in which a top-level module was found."""
    # Asking for an attribute would make a lazy module load itself.
    is_module = issubclass(type(module), ModuleType)
    facts = object.__getattribute__(module, "__dict__") if is_module else {}
    place = next(iter(facts.get("__path__") or ()), None) or facts.get("__file__") or ""
    root, file = os.path.split(str(place))
    return root if file.partition(".")[0] == name else ""


def switch_to(surroundings: Surroundings | None) -> None:
    """None is the caller's own. Use it inside `visiting`, which switches back."""
    global _current
    if surroundings is not _current:
        if _current:
            _current.leave()
        _current = None
        if surroundings:
            surroundings.enter()
        _current = surroundings


@contextmanager
def visiting() -> Iterator[None]:
    before = _current
    try:
        yield
    finally:
        switch_to(before)
