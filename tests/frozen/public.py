"""Lists what is public, as the lines of a frozen folder's commands.txt and names.txt.

Until a folder has been released, `python -m tests.frozen.public FOLDER` writes both files again.
"""

import inspect
import re
import sys
from enum import Enum
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

from typer.main import get_command

from arena.cli.main import app
from arena.server.hosting.settings import Settings
from tools.references.api import PUBLIC, public_names

# Only the workbench makes these objects, and only the commands ask them for their `parts`.
_MADE_BY_THE_WORKBENCH = re.compile(r"arena\.workbench\.(\w+Result|Interrupted)")


def commands():
    """Every command and flag, and then every setting."""
    yield from _flags(get_command(app), "arena")
    yield from (f"ARENA_{name.upper()}" for name in Settings.model_fields)


def names():
    """Lines such as `arena.sdk.View.of(hand, time_left=)`, where = marks an optional argument."""
    for module in PUBLIC.keys() - {"arena.gym.sb3"}:  # which needs a library that tests lack
        for name in public_names(module):
            path, value = f"{module}.{name}", getattr(import_module(module), name)
            made_for_us = _MADE_BY_THE_WORKBENCH.fullmatch(path)
            yield path if made_for_us else path + _arguments(value)
            for member in _members(value):
                if not (made_for_us and member == "parts"):
                    yield f"{path}.{member}{_arguments(getattr(value, member, None))}"


def still_works(line):
    """Whether a line of `names` names something that can be used in all the same ways."""
    path, bracket, arguments = line.removesuffix(")").partition("(")
    owner, _, name = path.rpartition(".")
    try:
        parent = resolve_name(owner)
        if not bracket:
            return hasattr(parent, name) or name in _members(parent)
        signature = inspect.signature(getattr(parent, name))
        by_place, _, by_name = (re.findall(r"\w+=?", part) for part in arguments.partition("*"))
        signature.bind(*by_place, **{each.rstrip("="): None for each in by_name})
        required = [each for each in by_place + by_name if each[-1] != "="]
        nameless = re.findall(r"\w+", arguments.rpartition("/")[0])
        signature.bind(*nameless, **dict.fromkeys(required[len(nameless) :]))
    except (ImportError, AttributeError, TypeError):
        return False
    return list(signature.parameters)[: len(by_place)] == [each.rstrip("=") for each in by_place]


def unannounced_breaks(frozen, since):
    gone = set(frozen.lines("commands.txt")) - set(commands())
    changed = {line for line in frozen.lines("names.txt") if not still_works(line)}
    changelog = (frozen.folder.parents[2] / "CHANGELOG.md").read_text("utf-8")
    return unannounced(gone | changed, changelog, since)


def unannounced(lines, changelog, since):
    """Those whose last word the changelog has not shown as code since that version."""
    later = changelog[: changelog.index(f"\n## {since}\n")]
    code = " ".join(re.findall(r"`([^`]+)`", later))
    named = set(re.findall(r"[\w-]+", code))
    return sorted(x for x in lines if re.split(r"[ .]", x.partition("(")[0])[-1] not in named)


def _flags(command, path):
    yield path
    for option in command.params:
        yield from (f"{path} {f}" for f in option.opts + option.secondary_opts if f[:2] == "--")
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from _flags(subcommand, f"{path} {name}")


def _is_ours(value):
    return str(getattr(value, "__module__", "")).partition(".")[0] in ("arena", "referee")


def _members(value):
    classes = filter(_is_ours, value.__mro__) if inspect.isclass(value) else ()
    found = {name for each in classes for name in (*vars(each), *inspect.get_annotations(each))}
    return sorted(name for name in found if not name.startswith("_"))


def _arguments(value):
    """Empty for what is not called, and for what takes its arguments from a library's class."""
    if inspect.isclass(value):
        is_called = _is_ours(value) and not issubclass(value, Enum | BaseException)
    else:
        is_called = inspect.isroutine(value) and _is_ours(value)
    if not is_called:
        return ""
    words = []
    for each in inspect.signature(value).parameters.values():
        if each.kind is each.POSITIONAL_ONLY and "/" in words:
            words.remove("/")
        if each.kind is each.KEYWORD_ONLY and "*" not in words:
            words.append("*")
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            words.append(each.name + "=" * (each.default is not each.empty))
        if each.kind is each.POSITIONAL_ONLY:
            words.append("/")
    return f"({', '.join(words)})"


if __name__ == "__main__":
    for file, lines in {"commands.txt": commands(), "names.txt": names()}.items():
        Path(sys.argv[1], file).write_text("".join(f"{line}\n" for line in sorted(lines)))
