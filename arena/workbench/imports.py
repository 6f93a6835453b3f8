"""The imports of a Python bot that work on its author's machine, but would not once uploaded."""

import ast
import sys
from collections.abc import Iterator
from pathlib import Path

from arena.files import read_file
from arena.packaging.bot_files import files_on_disk

AVAILABLE = ("numpy", "arena.sdk", "arena.training", "arena.kernel")
_CATCHING = {"ImportError", "ModuleNotFoundError", "Exception", "BaseException"}


def unavailable_imports(main: Path) -> Iterator[tuple[str, int, str]]:
    """The file, line and module of each, in `main` and the bot's own modules that it imports."""
    files = files_on_disk(main)
    own = {name.partition("/")[0].removesuffix(".py") for name in files}
    for name, path in files.items():
        if path.suffix != ".py":
            continue
        try:
            tree = ast.parse(read_file(path))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue  # starting the bot names the line
        for line, module, names in _needed(tree):
            wanted = [f"{module}.{imported}." for imported in names] or [f"{module}."]
            offered = all(w.startswith(tuple(f"{a}." for a in AVAILABLE)) for w in wanted)
            if not offered and module.partition(".")[0] not in sys.stdlib_module_names | own:
                yield name, line, module


def _needed(tree: ast.AST) -> list[tuple[int, str, list[str]]]:
    """Leaves out imports that are only for type checkers, or that have a fallback."""
    found, nodes = [], [tree]
    while nodes:
        match node := nodes.pop():
            case ast.Import():
                found += [(node.lineno, alias.name, list[str]()) for alias in node.names]
            case ast.ImportFrom(module=str(module), level=0):
                found.append((node.lineno, module, [alias.name for alias in node.names]))
            case ast.If() if ast.unparse(node.test).endswith(("TYPE_CHECKING", "== '__main__'")):
                nodes += node.orelse
            case ast.Try() if any(map(_catches_a_missing_module, node.handlers)):
                nodes += [*node.handlers, *node.finalbody]
            case _:
                nodes += ast.iter_child_nodes(node)
    return sorted(found)


def _catches_a_missing_module(handler: ast.ExceptHandler) -> bool:
    if handler.type is None:
        return True
    return any(isinstance(n, ast.Name) and n.id in _CATCHING for n in ast.walk(handler.type))
