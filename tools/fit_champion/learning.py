"""The two kinds of network in training, and the gradients of their losses."""

from itertools import pairwise

import numpy as np
from numpy import bitwise_count as count

from arena.champion.cards import (
    ALL_CARDS,
    VALUES,
    Array,
    after_drawing,
    each_card,
    fitting,
    flags,
    top_value,
    value,
)
from arena.champion.features import describe
from arena.champion.knowledge import Knowledge
from arena.champion.networks import Networks, result_chances, value_layers
from arena.champion.options import options
from arena.champion.outcomes import RESULTS
from arena.champion.reading import (
    CARD_FACTS,
    COMPLETES,
    DEADWOOD_STEPS,
    EXTENDS,
    GIVES_GIN,
    HELPS,
    HOLDS,
    HOLDS_LOOSE,
    LOOSE_STEPS,
    THROWS,
    Reading,
    reading_chances,
    reading_inputs,
    reading_layers,
)
from arena.kernel import loose_cards

_READER_WIDTHS, _VALUER_WIDTHS = (128, 128, 128), (256, 128)
_VALUERS = 4  # their spread shows how sure a value is
_MEAN_MATTERS = 3  # moves are chosen by the results' mean worth, so its error counts extra


def untrained(seen: Knowledge, random: np.random.Generator) -> Networks:
    """`seen` shows how many inputs the networks need."""

    def drawn(*shape: int) -> Array:
        return random.normal(0, 1 / np.sqrt(shape[-2]), shape).astype(np.float32)

    by_suit, overall = reading_inputs(seen)
    outputs = 13 * CARD_FACTS + len(DEADWOOD_STEPS) + len(LOOSE_STEPS)
    reader = [
        drawn(rows + shared, columns)
        for rows, columns in pairwise([by_suit.shape[2], *_READER_WIDTHS, outputs])
        for shared in (0, overall.shape[1])
    ]
    inputs = describe(Reading(reader, seen), options(seen)).shape[1]
    sizes = pairwise([inputs, *_VALUER_WIDTHS, len(RESULTS)])
    return Networks(reader, [drawn(_VALUERS, rows + 1, columns) for rows, columns in sizes])


def value_gradients(
    weights: list[Array], inputs: Array, targets: Array, worth: Array
) -> list[Array]:
    """The loss is the cross-entropy, plus the mean worth's squared error over its variance."""
    *levels, output = value_layers(weights, inputs)
    chances = result_chances(output)
    worth = worth - (chances * worth).sum(axis=1, keepdims=True)
    variance, miss = (chances * worth**2).sum(axis=1), -(targets * worth).sum(axis=1)
    extra = (_MEAN_MATTERS * miss / (variance + 0.1))[:, None] * chances * worth
    error, gradients = (chances - targets + extra) / len(inputs), []
    for layer, level in zip(weights[::-1], levels[::-1], strict=True):
        gradients.append(np.vstack([level.T @ error, error.sum(axis=0)]))
        if level is not inputs:
            error = error @ layer[:-1].T * (level > 0)
    return gradients[::-1]


def reading_gradients(weights: list[Array], seen: Knowledge, hidden: Array) -> list[Array]:
    *levels, output = reading_layers(weights, *reading_inputs(seen))
    (cards, whole), (facts, counted, steps) = reading_chances(output), true_reading(seen, hidden)
    by_suit = ((cards - facts) * counted).reshape(len(hidden), 4, -1)
    error = np.concatenate([by_suit, (whole - steps)[:, None].repeat(4, axis=1) / 2], axis=2)
    error, gradients = error / len(hidden), []
    for place in range(len(weights) - 2, -1, -2):
        (own, shared), (suits, pooled) = weights[place : place + 2], levels[place : place + 2]
        flat, summed = error.reshape(len(suits), -1), error.sum(axis=1)
        gradients += [pooled.T @ summed, suits.T @ flat]
        if place:
            error = (flat @ own.T).reshape(len(hidden), 4, -1)
            error += (summed @ shared[: len(own)].T)[:, None] / 4
            error *= suits.reshape(error.shape) > 0
    return gradients[::-1]


def true_reading(seen: Knowledge, hidden: Array) -> tuple[Array, Array, Array]:
    """The facts about each card, which of them are worth learning, and the steps."""
    theirs, thrown = hidden.T.copy()
    loose = loose_cards(theirs)
    deadwood, size = value(loose), count(loose)
    facts = np.zeros((len(theirs), 52, CARD_FACTS), np.float32)
    facts[..., HOLDS], facts[..., HOLDS_LOOSE] = flags(theirs), flags(loose)
    facts[..., THROWS] = flags(thrown)
    facts[..., HELPS] = top_value(loose)[:, None] > VALUES
    row, card = each_card(fitting(theirs) & ~theirs)
    left = loose_cards(after_drawing(theirs[row], card))
    facts[row, card, EXTENDS] = flags(fitting(theirs ^ loose))[row, card]
    facts[row, card, COMPLETES] = count(left) + 1 < size[row]
    facts[row, card, HELPS] = value(left) < deadwood[row]
    facts[row, card, GIVES_GIN] = left == 0
    could_get, elsewhere = ALL_CARDS ^ (theirs | seen.pile), seen.unseen | seen.known
    masks = [seen.unseen, elsewhere, elsewhere * (thrown > 0)]
    masks += [could_get] * (CARD_FACTS - EXTENDS)
    steps = np.hstack([deadwood[:, None] <= DEADWOOD_STEPS, size[:, None] <= LOOSE_STEPS])
    return facts, flags(np.stack(masks, axis=1)).transpose(0, 2, 1), steps
