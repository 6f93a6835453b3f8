"""The rules of Gin Rummy, compiled, with calls that work on many hands or games at once.

docs/kernel.md is the manual. `Batch` and `rollouts` are in `arena.training`.
"""

from arena.kernel.library import KernelUnavailable
from arena.kernel.melding import (
    best_discards,
    best_melds,
    knock_points,
    least_deadwood,
    loose_cards,
)
from arena.kernel.policy import Policy, pack_policies

__all__ = [
    "KernelUnavailable",
    "Policy",
    "best_discards",
    "best_melds",
    "knock_points",
    "least_deadwood",
    "loose_cards",
    "pack_policies",
]
