"""The numbers and switches that a game is played under."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace


class BadRules(ValueError):
    """A preset, a rule's name or its value is not one the arena knows."""


_MOST_POINTS = 10_000
_BOUNDS = {
    "target": (1, _MOST_POINTS),
    "knock_limit": (0, 100),
    "sheets": (1, 3),
    "max_turns": (1, 100),
    "max_void_hands": (1, 10),
    "max_hands": (1, 200),
}


@dataclass(frozen=True, slots=True)
class Rules:
    """The defaults are the `standard` preset.

    >>> Rules.preset("classic").changed({"target": 50}).undercut_bonus
    10
    """

    target: int = 100
    knock_limit: int = 10
    gin_bonus: int = 25
    undercut_bonus: int = 25
    game_bonus: int = 0
    box_bonus: int = 0
    shutout_bonus: int = 0
    layoffs: bool = True
    throw_back: bool = False  # a taken upcard may be discarded in the same turn
    oklahoma: bool = False  # the first upcard lowers the knock limit, and a spade doubles
    ace_gin_only: bool = False  # in Oklahoma, an ace makes the limit 0 instead of 1
    sheets: int = 1  # three is Hollywood
    max_turns: int = 100  # without it both players could take discards for ever
    max_void_hands: int = 10  # in a row
    max_hands: int = 200

    def __post_init__(self) -> None:
        for rule in fields(self):
            value = getattr(self, rule.name)
            low, high = _BOUNDS.get(rule.name, (0, _MOST_POINTS))
            if isinstance(rule.default, bool):
                if not isinstance(value, bool):
                    raise BadRules(f"The rule {rule.name} must be true or false, not {value!r}.")
            elif type(value) is not int or not low <= value <= high:
                raise BadRules(
                    f"The rule {rule.name} must be a whole number from {low} to {high}, "
                    f"not {value!r}."
                )

    @staticmethod
    def preset(name: str) -> Rules:
        try:
            return PRESETS[name.strip().lower()]
        except KeyError:
            raise BadRules(_unknown("preset", name, list(PRESETS))) from None

    def changed(self, changes: Mapping[str, object]) -> Rules:
        """These rules with some of them changed."""
        known = [rule.name for rule in fields(self)]
        for name in changes:
            if name not in known:
                raise BadRules(_unknown("rule", name, known))
        return replace(self, **changes)  # type: ignore[arg-type]

    def as_dict(self) -> dict[str, int | bool]:
        return {rule.name: getattr(self, rule.name) for rule in fields(self)}

    def describe(self) -> str:
        """The nearest preset and what differs from it, as in `classic, target=50`."""
        mine = self.as_dict()
        differences = {
            name: [
                f"{rule}={str(mine[rule]).lower()}"
                for rule, value in preset.as_dict().items()
                if mine[rule] != value
            ]
            for name, preset in PRESETS.items()
        }
        nearest = min(differences, key=lambda name: len(differences[name]))
        return ", ".join([nearest, *differences[nearest]])


def _unknown(kind: str, name: str, known: list[str]) -> str:
    from difflib import get_close_matches  # slow to import, and needed only here

    close = get_close_matches(name.lower(), known, n=1)
    advice = f"did you mean {close[0]}?" if close else f"the {kind}s are {', '.join(known)}."
    return f"There is no {kind} {name[:40]!r}; {advice}"


_CLASSIC = Rules(gin_bonus=20, undercut_bonus=10, game_bonus=100, box_bonus=20, shutout_bonus=100)
PRESETS: Mapping[str, Rules] = {
    "standard": Rules(),
    "classic": _CLASSIC,
    "oklahoma": replace(_CLASSIC, target=150, oklahoma=True),
    "hollywood": replace(_CLASSIC, sheets=3),
}
