"""Methods of a Python bot that look like hooks, but that the arena will never call."""

import ast
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path

from arena.files import read_file

_OPTIONAL_HOOKS = ("setup", "knock", "spread", "observe")


def misspelt_hooks(main: Path) -> Iterator[tuple[str, str]]:
    """Each method that nothing in the file calls, with the missing hook that it resembles."""
    nodes = list(ast.walk(ast.parse(read_file(main))))
    classes = [node for node in nodes if isinstance(node, ast.ClassDef)]
    methods = {f.name for found in classes for f in found.body if isinstance(f, ast.FunctionDef)}
    used = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    missing = [hook for hook in _OPTIONAL_HOOKS if hook not in methods]
    for method in sorted(methods - used):
        for hook in get_close_matches(method.lower(), missing, n=1, cutoff=0.75):
            yield method, hook
