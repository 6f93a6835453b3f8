"""The values that `tune` may try for each parameter, read from what the user wrote."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Literal, TypeAlias, TypedDict

from arena.errors import ArenaError
from arena.sdk.parameters import (
    BadParameter,
    Recorded,
    as_recorded,
    as_text,
    default_parameters,
    parameter_names,
    typed_parameters,
)

Values: TypeAlias = dict[str, Recorded]
Wanted: TypeAlias = str | Iterable[object]
"""A tuple (low, high), a list of choices, or the text that --param takes after its = sign."""

MOST_PARAMETERS, MOST_CHOICES = 50, 50
_LARGEST = 1e15
_DIGITS = 3  # of a range's width; no affordable number of games could tell finer values apart


class RangeDocument(TypedDict):
    kind: Literal["integer", "real"]
    low: float
    high: float


class ChoicesDocument(TypedDict):
    kind: Literal["categorical"]
    choices: list[Recorded]


@dataclass(frozen=True)
class Range:
    """Both ends are included. A position runs from 0 at the low end to 1 at the high end."""

    low: float
    high: float
    whole: bool

    def at(self, position: float) -> float:
        if self.whole:  # each number gets an equal stretch
            return min(int(self.low) + int(position * (self.high - self.low + 1)), int(self.high))
        width = self.high - self.low
        value = round(self.low + position * width, _DIGITS - math.ceil(math.log10(width)))
        return min(max(value + 0.0, self.low), self.high)

    def position(self, value: float) -> float:
        extra = 1 if self.whole else 0
        return (value - self.low + extra / 2) / (self.high - self.low + extra)

    def document(self) -> RangeDocument:
        return {"kind": "integer" if self.whole else "real", "low": self.low, "high": self.high}


@dataclass(frozen=True)
class Choices:
    options: tuple[Recorded, ...]

    def document(self) -> ChoicesDocument:
        return {"kind": "categorical", "choices": list(self.options)}


Space: TypeAlias = dict[str, Range | Choices]


def read_space(name: str, bot_class: type, params: Mapping[str, Wanted]) -> Space:
    """A parameter's type is that of its default, so `0..4` is a real range for `danger = 2.0`."""
    defaults, known = default_parameters(bot_class), parameter_names(bot_class)
    if not params:
        raise ArenaError(
            'Name a parameter to tune, as in --param depth=1..5, or {"depth": (1, 5)} in Python. '
            f"The parameters of {name} are {known}."
        )
    if len(params) > MOST_PARAMETERS:
        raise ArenaError(f"At most {MOST_PARAMETERS} parameters can be tuned at once.")
    for key in params:
        if key not in defaults:
            raise ArenaError(f"{name} has no parameter {key!r}; its parameters are {known}.")
    try:
        return {key: _read(bot_class, key, defaults[key], params[key]) for key in sorted(params)}
    except BadParameter as error:
        raise ArenaError(f"{name} {error}") from None


def starting_values(bot_class: type, given: Mapping[str, str], space: Space) -> Values:
    values = default_parameters(bot_class) | typed_parameters(bot_class, given)
    return {name: as_recorded(values[name]) for name in space}


def described(values: Mapping[str, object]) -> str:
    settings = (f"{name}={as_text(value)}" for name, value in values.items())
    return ", ".join(settings) or "the starting values"


def _read(bot_class: type, name: str, default: object, wanted: Wanted) -> Range | Choices:
    is_number = isinstance(default, int | float) and not isinstance(default, bool)
    if isinstance(wanted, str):
        if is_number and ".." in wanted:
            return _range(name, default, re.split(r"\.{2,}", wanted))
        if isinstance(default, bool) and not wanted.strip():
            return Choices((False, True))
        wanted = [text.strip() for text in wanted.split(",") if text.strip()]
    elif is_number and isinstance(wanted, tuple) and len(wanted) == 2:
        return _range(name, default, list(map(str, wanted)))
    elif is_number and isinstance(wanted, range) and wanted.step == 1:
        return _range(name, default, [str(wanted.start), str(wanted.stop - 1)], whole=True)
    given = list(islice(wanted, MOST_CHOICES + 1)) if isinstance(wanted, Iterable) else [wanted]
    if len(given) > MOST_CHOICES:
        raise ArenaError(f"{name} can have at most {MOST_CHOICES} choices.")
    texts = sorted(map(as_text, given)) if isinstance(wanted, set) else list(map(as_text, given))
    typed = (typed_parameters(bot_class, {name: text})[name] for text in texts)
    if len(texts) < 2 or len(options := tuple(dict.fromkeys(map(as_recorded, typed)))) < 2:
        ways = f"a range, as in {name}=0..10, or " if is_number else ""
        example = "true,false" if isinstance(default, bool) else "1,2,4" if is_number else "a,b"
        raise ArenaError(f"Give {name} {ways}two or more choices, as in {name}={example}.")
    return Choices(options)


def _range(name: str, default: object, ends: list[str], whole: bool = False) -> Range:
    written = "..".join(end.strip() for end in ends)
    try:
        low, high = map(float, ends)
    except ValueError:
        raise ArenaError(
            f"The range of {name} needs two numbers, as in 0..10 or 0.5..4.0, not {written!r}."
        ) from None
    if not (abs(low) <= _LARGEST and abs(high) <= _LARGEST):
        raise ArenaError(f"The range of {name} must lie within ±{_LARGEST:g}, unlike {written}.")
    if low >= high:
        raise ArenaError(f"The range of {name} must go from low to high, unlike {written}.")
    if isinstance(default, float) and not whole:
        return Range(low, high, whole=False)
    if "." in "".join(ends) or not (low.is_integer() and high.is_integer()):
        raise ArenaError(
            f"{name} is a whole number, because its default is, so it cannot take the range "
            f"{written}. Write the ends as whole numbers, or allow fractions by writing "
            f"`{name} = {default}.0` in the class."
        )
    return Range(int(low), int(high), whole=True)
