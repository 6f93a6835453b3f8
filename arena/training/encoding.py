"""A view as numbers. Trained weights depend on this layout, so it never changes."""

from collections.abc import Sequence
from typing import cast

import numpy as np
from numpy.typing import NDArray

from arena.sdk import Moved, Phase, View
from referee.gin.cards import ALL_CARDS, mask_of
from referee.gin.melding import least_deadwood
from referee.gin.moves import KNOCK, MOVE_NAMES, PASS, STOCK, TAKE

PLANES = (
    "hand",
    "meldable",
    "upcard",
    "drawn",
    "discards",
    "unseen",
    "opponent_known",
    "opponent_discarded",
    "opponent_declined",
    "exposed",
)
"""An observation begins with these planes, each of which has a value for each of the 52 cards."""
NUMBERS = (
    "first_upcard",
    "draw",
    "discard",
    "dealer",
    "doubled",
    "upcard_melds",
    "deadwood",
    "knock_limit",
    "stock_size",
    "turns",
    *(f"{side}_score_{sheet}" for sheet in (1, 2, 3) for side in ("my", "opponent")),
)
"""An observation ends with these numbers. docs/training.md says what they and the planes mean."""
MOVE_COUNT = len(MOVE_NAMES)
"""There are this many moves, 107, and a mask of legal moves has a value for each."""
_CARD_BITS = 52 * len(PLANES)
OBSERVATION_SIZE = _CARD_BITS + len(NUMBERS)
"""An observation has this many values, 536."""

_BYTES = (OBSERVATION_SIZE + MOVE_COUNT + 7) // 8
FULL_STOCK = 31
_NOT_ACES = ALL_CARDS ^ mask_of("AC AD AH AS")
_NOT_KINGS = ALL_CARDS ^ mask_of("KC KD KH KS")
_FIRST_UPCARD, _DRAW, _DISCARD = Phase.FIRST_UPCARD, Phase.DRAW, Phase.DISCARD
_DRAWS = {_FIRST_UPCARD: 1 << TAKE | 1 << PASS, _DRAW: 1 << TAKE | 1 << STOCK}
_FIRST_FRACTION = _CARD_BITS + NUMBERS.index("deadwood")


def encode(view: View) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """Return a view as two arrays for a model: the observation, and the mask of legal moves.

    The observation has 536 values from 0 to 1, which are the `PLANES` and then the `NUMBERS`. The
    mask is true for each of the 107 moves that is legal. The layout is the same in every release.
    """
    return HandEncoder().encode(view)


class HandEncoder:
    """Encodes one seat's views of one hand, in order, and so reads each move only once."""

    _read = 0  # events
    _top = _pile = _known = _discarded = _declined = _taken = _turns = 0

    def encode(self, view: View) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        deal, phase, held = view.deal, view.phase, view.hand.mask
        if not self._read:
            self._read, self._top, self._pile = 1, deal.upcard.bit, deal.upcard.bit
        self._follow(cast("Sequence[Moved]", view.events[self._read :]))
        deadwood = least_deadwood(held)
        draws = _DRAWS.get(phase, 0)
        upcard = view.upcard.bit if draws else 0
        melding = _melding_with(held)
        drawn = view.drawn
        planes = (
            held,
            held & melding,
            upcard,
            drawn.bit if drawn else 0,
            self._pile,
            ALL_CARDS ^ (held | self._pile | self._known),
            self._known,
            self._discarded,
            self._declined,
            self._taken & held,
        )
        flags = (
            (phase is _FIRST_UPCARD)
            | (phase is _DRAW) << 1
            | (phase is _DISCARD) << 2
            | deal.dealer << 3
            | (deal.multiplier > 1) << 4
            | bool(upcard & melding) << 5
        )
        legal = draws | view.legal_discards.mask | view.legal_knocks.mask << KNOCK

        # A numpy call costs as much as many shifts, so all the bits are unpacked from one integer.
        packed = legal << len(NUMBERS) | flags
        for plane in reversed(planes):
            packed = packed << 52 | plane
        as_bytes = np.frombuffer(packed.to_bytes(_BYTES, "little"), np.uint8)
        bits = np.unpackbits(as_bytes, bitorder="little")
        observation = bits[:OBSERVATION_SIZE].astype(np.float32)

        rules = view.rules
        fractions = [
            deadwood / 100 if deadwood < 100 else 1.0,
            deal.knock_limit / 100,
            view.stock_size / FULL_STOCK,
            self._turns / rules.max_turns,
        ]
        for sheet in deal.sheets:
            for points in sheet:
                fractions.append(points / rules.target if points < rules.target else 1.0)
        observation[_FIRST_FRACTION : _FIRST_FRACTION + len(fractions)] = fractions
        return observation, bits[OBSERVATION_SIZE : OBSERVATION_SIZE + MOVE_COUNT].view(np.bool_)

    def _follow(self, moves: Sequence[Moved]) -> None:
        self._read += len(moves)
        for kind, mine, card in moves:
            if card is None:
                if not mine:
                    self._declined |= self._top
            elif kind == "take":
                self._pile ^= card.bit
                if mine:
                    self._taken |= card.bit
                else:
                    self._known |= card.bit
            elif kind != "stock":
                self._top = card.bit
                self._pile |= card.bit
                self._turns += 1
                if not mine:
                    self._discarded |= card.bit
                    self._known &= ~card.bit


def _melding_with(held: int) -> int:
    """Every card, held or not, that makes a meld with two other held cards."""
    has_lower, has_higher = held << 1 & _NOT_ACES, held >> 1 & _NOT_KINGS
    runs = (
        has_lower & has_higher
        | (held & has_lower) << 1 & _NOT_ACES
        | (held & has_higher) >> 1 & _NOT_KINGS
    )
    twice = held << 52 | held
    a, b, c = twice >> 13, twice >> 26, twice >> 39  # the same rank in each other suit
    return runs | (a & (b | c) | b & c) & ALL_CARDS
