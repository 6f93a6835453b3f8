"""Reads the arguments that the workbench's functions have in common."""

import os
import secrets
from collections.abc import Callable
from functools import wraps
from inspect import signature
from numbers import Integral, Real
from pathlib import Path
from types import NoneType, UnionType
from typing import ParamSpec, TypeAlias, TypeVar, get_args

from arena.enums import Luck
from arena.errors import ArenaError
from arena.local.rules_file import read_rules
from arena.sdk.surroundings import visiting
from referee.gin.rules import Rules

PathLike: TypeAlias = str | os.PathLike[str]

# More would only delay the first results, and be thrown away at the verdict.
TABLES_TO_COMPARE = 64

_P = ParamSpec("_P")
_R = TypeVar("_R")

# For each annotation, the class that it accepts, which takes in numpy's numbers, and its name.
_PLAIN_TYPES: dict[object, tuple[type, str]] = {
    int: (Integral, "a whole number"),
    float: (Real, "a number"),
    str: (str, "a string"),
    os.PathLike[str]: (os.PathLike, "a path"),
    Rules: (Rules, "a Rules"),
    NoneType: (NoneType, "None"),
}


def type_checked(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """Refuse, by its name, an argument that does not fit an annotation made of plain types.

    Bots, `luck` and other such arguments are explained where they are read. Anything can be a seed.
    """
    declared = signature(function).parameters
    positional = [name for name, each in declared.items() if each.kind < each.VAR_POSITIONAL]

    @wraps(function)
    def checked(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        for name, value in (dict(zip(positional, args, strict=False)) | kwargs).items():
            if name in declared and name not in ("seed", "luck"):
                _check_type(name, value, declared[name].annotation)
        return function(*args, **kwargs)

    return checked


def _check_type(name: str, value: object, annotation: object) -> None:
    options = get_args(annotation) if isinstance(annotation, UnionType) else [annotation]
    if not all(option in _PLAIN_TYPES for option in options):
        return
    classes, names = zip(*(_PLAIN_TYPES[option] for option in options), strict=True)
    if isinstance(value, bool) or not isinstance(value, classes):
        *others, last = names
        wanted = f"{', '.join(others)} or {last}" if others else last
        raise ArenaError(f"{name} is {wanted}, not {value!r:.60}.")


def check_counts(**counts: int | None) -> None:
    for name, count in counts.items():
        if count is not None and count < 1:
            raise ArenaError(f"{name} is a whole number of 1 or more, not {count!r}.")


def seed_from(seed: object) -> str:
    return secrets.token_hex(4) if seed in (None, "") else str(seed)


def luck_from(luck: str) -> Luck:
    if luck not in list(Luck):
        raise ArenaError(f"luck is 'off', 'show' or 'rank', not {luck!r}.")
    return Luck(luck)


def rules_from(rules: Rules | PathLike) -> Rules:
    with visiting():
        return rules if isinstance(rules, Rules) else read_rules(os.fspath(rules))


def absolute(path: PathLike) -> Path:
    """From the caller's folder, even if another thread is playing a bot in that bot's folder."""
    with visiting():
        return Path(path).expanduser().absolute()
