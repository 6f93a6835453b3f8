"""The moves that are worth valuing."""

from typing import NamedTuple

import numpy as np

from arena.champion.cards import ACES, BITS, Array, each_card, fitting, near
from arena.champion.knowledge import Knowledge
from arena.kernel import best_discards, least_deadwood, loose_cards
from referee.gin.hand import DEAD_STOCK


class Options(NamedTuple):
    """Positions to choose among: ten cards after a discard, or before a draw from the stock."""

    row: Array
    """The decision that each belongs to."""
    hand: Array
    discard: Array
    """A card's id, or -1 for the draw."""


def options(seen: Knowledge, every: bool = False) -> Options:
    """The ways to play on, in order of row. Without `every`, plainly bad ones are left out."""
    held = seen.hand | seen.offered
    discardable = seen.discardable & ~seen.offered
    if not every:
        loose = loose_cards(held)
        # A melded card is spare if its meld is long, or if it could be in another meld instead.
        melded = held ^ loose
        fours = (melded & melded >> 13 & melded >> 26 & melded >> 39) * ACES
        run_starts = melded & melded >> 1 & melded >> 2 & melded >> 3 & ACES * 0x3FF
        spare = fours | run_starts | run_starts << 3 | melded & fitting(loose)
        tried = (loose | spare | best_discards(held)) & discardable
        useful = fitting(seen.hand) | ACES * 0x1F | near(loose & seen.hand)
        useful &= ~seen.thrown  # or two players could pass the same cards round for ever
        discardable = np.where((tried > 0) & ~is_ending(seen), tried, discardable) * (
            seen.offered & ~useful == 0
        )
    row, card = each_card(discardable | (seen.offered > 0).astype(np.uint64) << 52)
    draws = card == 52
    hand = np.where(draws, seen.hand[row], held[row] ^ BITS.take(card, mode="clip"))
    return Options(row, hand, np.where(draws, -1, card))


def is_ending(seen: Knowledge) -> Array:
    """Whether at most one turn can follow this one. The safest discard may then be any card."""
    ending: Array = (seen.stock <= DEAD_STOCK + 1) | (seen.turns_left <= 2)
    return ending


def knocks(held: Array, discardable: Array, limit: Array) -> Options:
    """Every legal knock with these hands of eleven cards, in order of row."""
    row, card = each_card(discardable * (least_deadwood(held) <= limit + 10))
    hand = held[row] ^ BITS[card]
    legal = least_deadwood(hand) <= limit[row]
    return Options(row[legal], hand[legal], card[legal])
