"""A bot's parameters: the class attributes that can be set from outside, as in mine.py:depth=3."""

import inspect
import json
from collections.abc import Mapping
from math import isfinite
from os import PathLike
from pathlib import Path, PurePath
from typing import Any

Recorded = bool | int | float | str
"""A parameter's value as JSON holds it."""

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_LONGEST_DEFAULT = 200  # characters; every replay repeats it, and a text may hold a whole model
_LONGEST_RECORD = 32_000  # of JSON, which has to fit in the line with which a bot says it is ready


class BadParameter(ValueError):
    """The message goes on from the bot's name, as in "has no parameter 'x'"."""


def default_parameters(bot_class: type) -> dict[str, Any]:
    """The class's parameters and their defaults. `danger: float = 4` has the default 4.0."""
    defaults = {
        name: value
        for name in dir(bot_class)
        if not name.startswith("_")
        and isinstance(value := getattr(bot_class, name, None), int | float | str | Path)
    }
    return {
        name: float(value) if type(value) is int and _is_declared_float(bot_class, name) else value
        for name, value in defaults.items()
    }


def parameter_names(bot_class: type) -> str:
    """For a message, in which it goes on from "its parameters are"."""
    names = ", ".join(default_parameters(bot_class))
    return names or "none (they are class attributes, such as `depth = 2`)"


def typed_parameters(bot_class: type, given: Mapping[str, object]) -> dict[str, Any]:
    """Each value, which may be text, takes the type of the class attribute that it replaces."""
    defaults = default_parameters(bot_class) if given else {}
    for name in given:
        if name not in defaults:
            known = parameter_names(bot_class)
            raise BadParameter(f"has no parameter {name!r}; its parameters are {known}.")
    return {name: _typed(name, defaults[name], str(value)) for name, value in given.items()}


def recorded_parameters(
    bot_class: type, typed: Mapping[str, object], folder: Path | None = None
) -> dict[str, Recorded]:
    """Every parameter with its value. A path inside the bot's `folder` is made relative to it."""
    given = {name: as_recorded(value, folder) for name, value in typed.items()}
    defaults = {
        name: _shortened(as_recorded(value, folder))
        for name, value in default_parameters(bot_class).items()
    }
    return defaults | given if len(json.dumps(defaults)) < _LONGEST_RECORD else given


def as_text(value: object) -> str:
    """A value as it is typed in a command. A path is made whole, as a bot has its own folder."""
    if isinstance(value, PathLike):
        return str(Path(value).absolute())
    return str(value).lower() if isinstance(value, bool) else str(value)


def as_recorded(value: object, folder: Path | None = None) -> Recorded:
    if isinstance(value, bool):
        return value
    if isinstance(value, int):
        return int(value)
    if isinstance(value, float) and isfinite(value):
        return float(value)
    if isinstance(value, PurePath):
        inside = folder and value.is_relative_to(folder)
        return (value.relative_to(folder) if folder and inside else value).as_posix()
    return str(value)


def _typed(name: str, default: object, text: str) -> object:
    kind: Any = type(default)
    try:
        return _TRUTH[text.lower()] if kind is bool else kind(text)
    except (KeyError, ValueError):
        refusal = f"needs {kind.__name__} for {name}, not {text!r}."
    if kind is bool:
        raise BadParameter(f"{refusal} Write true or false.")
    try:
        number = float(text)
    except ValueError:
        raise BadParameter(refusal) from None
    if kind is int and number.is_integer():
        return int(number)
    advice = (
        f" A parameter has the type of its default, which is a whole number here. To allow "
        f"fractions, write `{name} = {default}.0` in the class."
    )
    raise BadParameter(refusal + advice if kind is int else refusal)


def _is_declared_float(bot_class: type, name: str) -> bool:
    for owner in bot_class.__mro__:
        try:
            declared = inspect.get_annotations(owner)
        except NameError:  # since Python 3.14 they are worked out only now
            continue
        if name in declared:
            return declared[name] in (float, "float")
    return False


def _shortened(value: Recorded) -> Recorded:
    if isinstance(value, str) and len(value) > _LONGEST_DEFAULT:
        return value[:_LONGEST_DEFAULT] + "…"
    return value
