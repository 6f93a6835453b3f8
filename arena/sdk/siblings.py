"""The modules beside a bot's file, which its own imports find first, as under `python bot.py`.

Plain Python puts the bot's folder first on the path, where a queue.py would hide the real queue
from gRPC and multiprocessing too. Here the folder is last. A sibling that has a library's name is
loaded under a private name, and only imports in the bot's own files are led to it.
"""

import builtins
import importlib
import os
import re
import sys
from importlib import machinery
from importlib.util import find_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

PRIVATE = "_bot_"
BOT_CLASS = re.compile(rb"\bclass {1,9}[^\s(]{1,99} ?\([^()]{0,200}Bot\b")
# A second copy of these would have a Bot and a Card of its own.
ARENA_PACKAGES = ("arena", "referee")


def sibling(main: Path, name: str) -> Path | None:
    """The file, or the package's folder, that `import name` gives the bot in `main`."""
    fixed = name in sys.builtin_module_names or machinery.FrozenImporter.find_spec(name)
    spec = None if fixed or name in ARENA_PACKAGES else _finder(main.parent).find_spec(name)
    if spec is None:
        return None
    standard = name in sys.stdlib_module_names
    if spec.origin is None:  # a folder with no __init__.py yields to any library
        return None if standard or name == "numpy" else main.with_name(name)
    path = Path(spec.origin)
    if spec.submodule_search_locations:
        return path.parent
    # A bot that is called random.py, as one of the samples is, was not meant to replace a library.
    return None if path == main or (standard and BOT_CLASS.search(path.read_bytes())) else path


def library_namesakes(folder: Path) -> dict[str, Path]:
    """The modules and packages in `folder` that have the name of one elsewhere, by that name."""
    found, finder = {}, _finder(folder)
    for path in folder.iterdir():
        name = path.name.partition(".")[0]
        own = finder.find_spec(name) if name.isidentifier() and name[:2] != "__" else None
        if own and own.origin and _origin(name) not in (None, Path(own.origin).resolve()):
            found[name] = folder / Path(own.origin).relative_to(folder).parts[0]
    return found


class SiblingsFirst:
    """Leads the bot's own imports of `names` to the files in its folder."""

    def __init__(self, folder: Path, names: set[str]) -> None:
        self._folder, self._names = folder, names
        self._import, self._import_module = builtins.__import__, importlib.import_module

    def install(self) -> None:
        sys.meta_path.append(self)
        builtins.__import__ = self._import_statement
        importlib.import_module = self._import_by_name
        sys.addaudithook(self._lend_pickled_class)

    def find_spec(self, fullname: str, *_: object, **__: object) -> machinery.ModuleSpec | None:
        name = fullname.removeprefix(PRIVATE)
        if name == fullname or name not in self._names:
            return None
        spec = _finder(self._folder).find_spec(name)
        return spec and spec_from_file_location(fullname, spec.origin)

    def _import_statement(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        # C code, such as pickle's, passes a list, and then looks for the very name that it gave.
        if not level and fromlist != []:
            name = self._meant(name, globals or sys._getframe(1).f_globals)
        return self._import(name, globals, locals, fromlist, level)

    def _import_by_name(self, name: str, package: str | None = None) -> ModuleType:
        return self._import_module(self._meant(name, sys._getframe(1).f_globals), package)

    def _meant(self, name: str, importer: dict[str, Any]) -> str:
        if name.partition(".")[0] not in self._names:
            return name
        # The folder may also hold a virtual environment, whose modules are not the bot's own.
        top, file = str(importer.get("__name__")).partition(".")[0], str(importer.get("__file__"))
        beside = file.startswith((f"{self._folder / top}.", f"{self._folder / top}{os.sep}"))
        own = top.startswith(PRIVATE) or (beside and top not in ARENA_PACKAGES)
        return PRIVATE + name if own else name

    def _lend_pickled_class(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Pickle looks for a sibling's class in the library that has the sibling's name."""
        if event == "pickle.find_class" and arguments[0] in self._names:
            library, name = self._import_module(arguments[0]), arguments[1].partition(".")[0]
            if not hasattr(library, name):
                setattr(library, name, getattr(self._import_module(PRIVATE + arguments[0]), name))


def _finder(folder: Path) -> machinery.FileFinder:
    loaders = (
        (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
        (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES),
    )
    return machinery.FileFinder(str(folder), *loaders)


def _origin(name: str) -> Path | None:
    """Where anyone else's `import name` leads."""
    try:
        spec = find_spec(name)
    except ValueError:  # a module that was made by hand
        return Path()
    return Path(spec.origin or "").resolve() if spec else None
