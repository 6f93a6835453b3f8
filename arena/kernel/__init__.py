"""The kernel is a compiled copy of the rules, which works on many hands or games in one call.

A hand is given as a mask, as in `CardSet.mask`. `Batch` and `rollouts` use the kernel too, and are
in `arena.training`. See docs/kernel.md.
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
