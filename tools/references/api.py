"""docs/api.md, from the signatures and docstrings of the public names.

The source is read and not imported, because only the source has the docstrings of attributes, and
so that the page is the same under every version of Python.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cache
from inspect import cleandoc
from itertools import zip_longest
from pathlib import Path
from textwrap import dedent

from tools.references.markdown import fence, joined, table

ROOT = Path(__file__).parents[2]
# What docs/compatibility.md calls public. With no names, a module's `__all__` gives them.
PUBLIC: dict[str, Sequence[str]] = {
    "arena.sdk": (),
    "arena.sdk.engine": (),
    "arena.sdk.loading": ("load",),
    "arena.workbench": (),
    "arena.training": (),
    "arena.training.replays": ("read_examples", "Example", "Payoff"),
    "arena.training.environment": ("GinRummyEnv",),
    "arena.gym": (),
    "arena.gym.sb3": (),
    "arena.kernel": (),
    "arena.champion": (),
    "arena.adapters.openspiel": (),
}
_OPENING = """\
# The Python API

This page lists every public Python name, with its signature and its description. Use it to look
something up. To learn how the pieces fit together, read [writing a bot](bots.md),
[the workbench in Python](python.md), [training](training.md) and [the kernel](kernel.md).
[Compatibility](compatibility.md) says what later releases promise
about these names.

The page is written from the code by `make docs`, so change the docstrings and not this file."""
_WIDEST_SIGNATURE = 88
# Only the workbench makes these objects, and only the commands ask them for their `parts`.
_INTERNAL_MEMBERS = re.compile(r"(\w+Result|Interrupted)\.(__init__|parts)")


@dataclass(frozen=True)
class Definition:
    """A statement that defines a name, with the docstring or the comment that describes it."""

    module: str
    node: ast.stmt
    description: str


def page() -> str:
    rows = ([f"[`{module}`](#{module.replace('.', '')})", _summary(module)] for module in PUBLIC)
    blocks = [_OPENING, table(["Module", "What it holds"], rows)]
    for module in PUBLIC:
        blocks += [f"## {module}", as_markdown(ast.get_docstring(_tree(module)) or "")]
        for name in public_names(module):
            blocks += [f"### `{name}`", *describe(module, name)]
    return joined(blocks)


def public_names(module: str) -> Sequence[str]:
    if names := PUBLIC[module]:
        return names
    listed = _find(module, "__all__")
    assert listed and isinstance(listed.node, ast.Assign), f"{module} has no __all__"
    return sorted(ast.literal_eval(listed.node.value), key=str.lower)


def describe(module: str, name: str) -> Iterator[str]:
    found = _find(module, name)
    if found is None:
        yield f"This is `{name}` from the library that `{module}` is built on."
    elif isinstance(found.node, ast.ClassDef):
        yield from _class(found, found.node)
    elif isinstance(found.node, ast.FunctionDef):
        yield fence("python", _signature(f"def {name}", found.node))
        yield as_markdown(found.description)
    else:
        yield fence("python", _constant(name, found.node))
        yield as_markdown(found.description)


def as_markdown(docstring: str) -> str:
    """Examples become fenced code, and the name of a page of the manual becomes a link."""
    return "\n\n".join(
        fence("pycon", dedent(paragraph))
        if paragraph.lstrip().startswith(">>>")
        else re.sub(r"docs/([\w-]+\.md(#[\w-]+)?)", r"[\1](\1)", paragraph)
        for paragraph in docstring.split("\n\n")
    )


def _class(found: Definition, node: ast.ClassDef) -> Iterator[str]:
    bases = [ast.unparse(base) for base in node.bases if not _is_internal(found.module, base)]
    members = {
        name: member
        for name, member in _members(found).items()
        if not _INTERNAL_MEMBERS.fullmatch(f"{node.name}.{name}")
    }
    lines = [f"class {node.name}({', '.join(bases)})" if bases else f"class {node.name}"]
    initialiser = members.get("__init__") or members.get("__new__")
    if initialiser and isinstance(initialiser.node, ast.FunctionDef):
        lines.append(_signature(node.name, initialiser.node, returns=False))
    yield fence("python", "\n".join(lines))
    yield as_markdown(found.description)

    attributes, methods = [], []
    for name, member in members.items():
        if name.startswith("_"):
            continue
        if isinstance(member.node, ast.FunctionDef) and not _is_property(member.node):
            methods += [
                f"#### `{node.name}.{name}`",
                fence("python", _signature(f"def {name}", member.node)),
                as_markdown(member.description),
            ]
        else:
            prose = member.description.partition(">>>")[0]  # a table has no room for an example
            attributes.append([f"`{_attribute(name, member.node)}`", as_markdown(prose)])
    yield table(["Attribute", "Meaning"], attributes)
    yield from methods


def _members(found: Definition) -> dict[str, Definition]:
    """A class's own, and those that it inherits from a class that this page does not describe."""
    assert isinstance(found.node, ast.ClassDef)
    members: dict[str, Definition] = {}
    for base in found.node.bases:
        if _is_internal(found.module, base) and (parent := _find(found.module, ast.unparse(base))):
            members |= _members(parent)
    own = _definitions(found.module, found.node.body)
    if "__init__" in own and isinstance(initialiser := own["__init__"].node, ast.FunctionDef):
        # Of the attributes that only `__init__` sets, those with a docstring are public.
        assigned = _definitions(found.module, initialiser.body, comments=False)
        members |= {
            name.removeprefix("self."): each
            for name, each in assigned.items()
            if name.startswith("self.") and each.description
        }
    return members | own


def _is_internal(module: str, base: ast.expr) -> bool:
    name = ast.unparse(base)
    return bool(_find(module, name)) and not any(name in public_names(each) for each in PUBLIC)


def _is_property(function: ast.FunctionDef) -> bool:
    return any(ast.unparse(each).endswith("property") for each in function.decorator_list)


def _signature(opening: str, function: ast.FunctionDef, returns: bool = True) -> str:
    parameters = copy(function.args)
    parameters.args = [each for each in parameters.args if each.arg not in ("self", "cls")]
    # A default that follows an annotation gets spaces, as in the source.
    listed = [re.sub(r"^(\w+: [^=]*)=", r"\1 = ", each) for each in _split(ast.unparse(parameters))]
    ending = f" -> {ast.unparse(function.returns)}" if returns and function.returns else ""
    text = f"{opening}({', '.join(listed)}){ending}"
    if len(text) > _WIDEST_SIGNATURE and listed:
        text = "\n".join([f"{opening}(", *(f"    {each}," for each in listed), f"){ending}"])
    kinds = {"staticmethod", "classmethod"} & set(map(ast.unparse, function.decorator_list))
    return "".join(f"@{kind}\n" for kind in kinds) + text


def _split(parameters: str) -> list[str]:
    """At each comma that is outside brackets."""
    pieces: list[str] = []
    for piece in parameters.split(", ") if parameters else ():
        if pieces and sum(map(pieces[-1].count, "([{")) > sum(map(pieces[-1].count, ")]}")):
            pieces[-1] += f", {piece}"
        else:
            pieces.append(piece)
    return pieces


def _constant(name: str, node: ast.stmt) -> str:
    """A value that is worked out would show only internal names, so it is left out."""
    assert isinstance(node, ast.Assign | ast.AnnAssign) and node.value
    annotation = f": {ast.unparse(node.annotation)}" if isinstance(node, ast.AnnAssign) else ""
    is_plain = isinstance(node.value, ast.Constant) or annotation == ": TypeAlias"
    value = ast.unparse(node.value) if is_plain else "..."
    if annotation == ": TypeAlias":
        value = value.replace("'", '"')  # as ruff formats the page
    return f"{name}{annotation} = {value}"


def _attribute(name: str, node: ast.stmt) -> str:
    annotation = getattr(node, "annotation", None) or getattr(node, "returns", None)
    value = getattr(node, "value", None)
    typed = f"{name}: {ast.unparse(annotation)}" if annotation else name
    return f"{typed} = {ast.unparse(value)}" if isinstance(value, ast.Constant) else typed


def _summary(module: str) -> str:
    return re.split(r"(?<=\.)\s", ast.get_docstring(_tree(module)) or "")[0]


def _find(module: str, name: str) -> Definition | None:
    """Follows imports to where a name is defined. None means that it is not in this project."""
    if not _source_file(module).exists():
        return None
    if found := _top_level(module).get(name):
        return found
    for node in ast.walk(_tree(module)):
        if isinstance(node, ast.ImportFrom) and node.module:
            for alias in node.names:
                if (alias.asname or alias.name) == name:
                    return _find(node.module, alias.name)
    return None


def _definitions(
    module: str, body: Sequence[ast.stmt], comments: bool = True
) -> dict[str, Definition]:
    found: dict[str, Definition] = {}
    for node, following in zip_longest(body, body[1:]):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            if not any(ast.unparse(each).endswith(".setter") for each in node.decorator_list):
                found[node.name] = Definition(module, node, ast.get_docstring(node) or "")
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            line = _source_file(module).read_text("utf-8").splitlines()[node.lineno - 1]
            description = line.partition("  # ")[2] if comments and "# type:" not in line else ""
            match following:
                case ast.Expr(ast.Constant(str(docstring))):
                    description = cleandoc(docstring)
            for each in target.elts if isinstance(target, ast.Tuple) else [target]:
                found[ast.unparse(each)] = Definition(module, node, description)
    return found


@cache
def _top_level(module: str) -> dict[str, Definition]:
    return _definitions(module, _tree(module).body)


@cache
def _tree(module: str) -> ast.Module:
    return ast.parse(_source_file(module).read_text("utf-8"))


def _source_file(module: str) -> Path:
    path = ROOT.joinpath(*module.split("."))
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
