"""The network that reads the opponent's hand from what it has taken, passed and discarded.

`rollouts` needs this, in sandboxes whose image may have numpy 1, so it does without bitwise_count.
"""

from collections.abc import Sequence

import numpy as np

from arena.champion.cards import BITS, VALUES, Array, fitting, flags
from arena.champion.knowledge import TAKEN, THROWN, Knowledge
from arena.champion.outcomes import GIN, TIE_BREAK, UNDERCUT

# The reading network says how likely the opponent is to be within each of these.
DEADWOOD_STEPS = np.array([1, 2, 3, 4, 5, 6, 8, 10, 14, 20, 30, 45])
LOOSE_STEPS = np.array([1, 2, 3, 4, 6])
# For each card, it also gives the chance that the opponent holds it, holds it unmelded or will
# throw it next, and that the card would extend one of its melds, make a new one, lower its
# deadwood or give it gin.
HOLDS, HOLDS_LOOSE, THROWS, EXTENDS, COMPLETES, HELPS, GIVES_GIN = range(CARD_FACTS := 7)
_TELLING = np.outer([1, -1], [3, 12, 30, GIN + 4, GIN + 20, UNDERCUT + 2]).ravel()


def reading_inputs(seen: Knowledge) -> tuple[Array, Array]:
    """The inputs of the reading network: those of each suit, and those of the whole position."""
    unseen, n = seen.unseen, len(seen.hand)
    masks = seen.hand, unseen, seen.known, seen.exposed, fitting(seen.known)
    marked = flags(np.stack([*masks, fitting(unseen | seen.known)], axis=1))
    planes = np.concatenate([marked, seen.history, seen.history[:, :TAKEN] > 0], axis=1)
    by_suit = planes.reshape(n, -1, 4, 13).transpose(0, 2, 1, 3).reshape(n, 4, -1)

    thrown, stock = seen.history[:, THROWN], seen.stock
    lowest = np.where(thrown > 0, VALUES, 10).min(axis=1, keepdims=True)
    latest = (thrown == 1) @ VALUES
    overall = [
        np.ones(n),
        stock / 30,
        np.maximum(stock - 22, 0) / 8,
        np.maximum(12 - stock, 0) / 10,
        flags(seen.known).sum(axis=1) / 3,
        (thrown > 0).sum(axis=1) / 10,
        latest / 10,
        thrown @ VALUES / 30,
        np.minimum(seen.needs, 100) / 100,
        np.minimum(seen.needs, 30) / 30,
        seen.habits / (seen.habits[:, :1] + 1),
        np.minimum(seen.habits, 2) / 2,
        _terms(seen),
        lowest <= VALUES[:9],
    ]
    return by_suit, np.column_stack(overall).astype(np.float32)


def _terms(seen: Knowledge) -> Array:
    """What the rules and the score make worth playing for, which shapes both sides' play."""
    gains = seen.stakes[:, _TELLING] - seen.stakes[:, :1] + TIE_BREAK[_TELLING]
    limit = seen.knock_limit
    terms = [
        gains / (2 * abs(gains).mean(axis=1, keepdims=True)),
        np.maximum(10 - limit, 0) / 10,
        limit[:, None] <= np.array([0, 2, 5]),
        np.clip(limit - 10, 0, 20) / 20,
        1 - seen.layoffs,
        np.maximum(12 - seen.turns_left, 0) / 10,
    ]
    return np.column_stack(terms)


def reading_layers(weights: Sequence[Array], by_suit: Array, overall: Array) -> list[Array]:
    """Each layer's two inputs, and then the output.

    No suit is special in Gin Rummy, so all four share their weights and meet in an average.
    """
    levels: list[Array] = []
    for own, shared in zip(weights[::2], weights[1::2], strict=True):
        if levels:
            np.maximum(by_suit, 0, out=by_suit)
        mean = (by_suit[:, 0] + by_suit[:, 1] + by_suit[:, 2] + by_suit[:, 3]) / 4
        levels += [by_suit.reshape(-1, len(own)), np.hstack([mean, overall])]
        by_suit = (levels[-2] @ own).reshape(len(overall), 4, -1)
        by_suit += (levels[-1] @ shared)[:, None]
    return [*levels, by_suit]


def reading_chances(output: Array) -> tuple[Array, Array]:
    """The chances of CARD_FACTS for each card, and those of the steps for the whole hand."""
    cards = output[..., : 13 * CARD_FACTS].reshape(len(output), 52, CARD_FACTS)
    whole = output[..., 13 * CARD_FACTS :].mean(axis=1)
    return np.tanh(cards) * 0.5 + 0.5, np.tanh(whole) * 0.5 + 0.5


class Reading:
    """What the opponent probably holds, and so which cards are likely to reach me."""

    def __init__(self, weights: Sequence[Array], seen: Knowledge) -> None:
        by_suit, overall = reading_inputs(seen)
        self.cards, self.steps = reading_chances(reading_layers(weights, by_suit, overall)[-1])
        self.seen, self.unseen = seen, seen.unseen
        unseen = flags(self.unseen).astype(np.float32)
        in_stock = unseen * (1.001 - self.cards[..., HOLDS])
        self.drawing = in_stock / in_stock.sum(axis=1, keepdims=True)
        elsewhere = unseen + flags(seen.known)
        self.loose = self.cards[..., HOLDS_LOOSE] * elsewhere
        self.throwing = self.cards[..., THROWS] * elsewhere
        self.coming = self.drawing + self.throwing
        self.likely = (in_stock > 0.5) @ BITS
        self.context = np.column_stack(
            [
                overall[:, 1:-9],
                self.steps,
                seen.stock[:, None] <= np.arange(2, 8),
                seen.stock % 2,
                self.drawing @ (VALUES[:, None] <= np.array([1, 2, 3, 5])).astype(np.float32) * 4,
                np.einsum("nc,ncf->nf", self.drawing, self.cards[..., EXTENDS:]) * 5,
            ]
        ).astype(np.float32)
