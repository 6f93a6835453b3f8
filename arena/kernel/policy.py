"""The parameters of the built-in player, whose code is c/policy.c."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import lru_cache
from numbers import Integral, Real
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

_BOUNDS = {
    "knock_deadwood": (0, 100),
    "knock_stock": (0, 32),
    "near_meld": (-100, 100),
    "danger": (-100, 100),
    "take_any_meld": (0, 1),
    "take_low": (0, 10),
    "randomness": (0, 1),
}
# C holds fractions as whole numbers of these parts, so that it plays alike on every platform.
_PARTS = {"near_meld": 1000, "danger": 1000, "randomness": 1_000_000}
_PACKED = np.dtype([(name, np.int32) for name in _BOUNDS], align=True)


@dataclass(frozen=True, slots=True)
class Policy:
    """A Policy holds the parameters of the kernel's built-in player.

    That player sees only what its seat can see, breaks ties at random, and always goes gin. A
    parameter that is out of range raises ValueError.

    >>> from dataclasses import replace
    >>> replace(Policy.preset("heuristic"), knock_deadwood=5).near_meld
    2.0
    """

    knock_deadwood: int = 100
    """It knocks with at most this much deadwood, where the rules allow a knock."""
    knock_stock: int = 0
    """It knocks only while the stock has at least this many cards."""
    near_meld: float = 0.0
    """It values each unseen card that would complete a meld at this many points of deadwood."""
    danger: float = 0.0
    """It counts this cost for each meld that a discard may make with a card the opponent took."""
    take_any_meld: bool = False
    """If this is true, it takes an upcard that makes any meld, even one that adds deadwood."""
    take_low: int = 0
    """It also takes an upcard worth at most this, if it holds a loose card that is worth more."""
    randomness: float = 0.0
    """With this chance, it draws or picks its discard as the sample bot `random` does."""

    def __post_init__(self) -> None:
        for name, (low, high) in _BOUNDS.items():
            value = getattr(self, name)
            kind, words = (Real, "a number") if name in _PARTS else (Integral, "a whole number")
            if not isinstance(value, kind | np.bool_) or not low <= getattr(self, name) <= high:
                raise ValueError(
                    f"A policy's {name} must be {words} from {low} to {high}, not {value!r:.60}."
                )

    @staticmethod
    def preset(name: str) -> Policy:
        """Return the policy that plays like the sample bot `simple`, `heuristic` or `random`."""
        if name not in PRESETS:
            raise ValueError(
                f"There is no built-in policy {name[:40]!r}; there are {', '.join(PRESETS)}."
            )
        return PRESETS[name]


PRESETS = {
    "simple": Policy(take_any_meld=True),
    "heuristic": Policy(knock_stock=26, near_meld=2.0, danger=2.0),
    "random": Policy(randomness=1.0),
}

Policies: TypeAlias = Policy | str | Sequence[Policy | str] | NDArray[np.void]


def pack_policies(policies: Policies) -> NDArray[np.void]:
    """Return policies, or presets' names, as an array that is quicker than a list to pass to a
    Batch.

    Index it to give each game its own policy, as in `pack_policies(population)[choices]`.
    """
    if isinstance(policies, np.ndarray | np.void) and policies.dtype == _PACKED:
        return np.require(np.reshape(policies, -1), requirements=("C", "A"))
    listed = policies if isinstance(policies, list | tuple | np.ndarray) else [policies]
    for policy in listed:
        if not isinstance(policy, Policy | str):
            raise TypeError(f"A policy must be a Policy or a preset's name, not {policy!r:.60}.")
    return np.array([_numbers(policy) for policy in listed], _PACKED)


@lru_cache(maxsize=1024)
def _numbers(policy: Policy | str) -> tuple[int, ...]:
    policy = Policy.preset(policy) if isinstance(policy, str) else policy
    return tuple(
        round(float(getattr(policy, field.name)) * _PARTS.get(field.name, 1))
        for field in fields(policy)
    )
