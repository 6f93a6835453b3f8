"""What the value networks are told of each option."""

from itertools import combinations

import numpy as np

from arena.champion.cards import (
    ACES,
    BITS,
    VALUES,
    Array,
    after_drawing,
    each_card,
    fitting,
    flags,
    near,
    ranks,
    top_value,
    value,
)
from arena.champion.knowledge import Knowledge
from arena.champion.options import Options
from arena.champion.reading import (
    CARD_FACTS,
    COMPLETES,
    DEADWOOD_STEPS,
    EXTENDS,
    GIVES_GIN,
    Reading,
)
from arena.kernel import loose_cards
from arena.sdk import DECK, Card
from arena.sdk.engine import is_meld

SLOTS = 6  # loose cards that are described one by one
DEADWOOD_BAND = np.searchsorted([0, 2, 4, 7, 10, 16, 26], np.arange(111))
_AT_MOST = np.float32(VALUES[:, None] <= np.arange(11))
_BELOW = BITS @ (VALUES[:, None] <= np.arange(10))


def partners(card: Card) -> list[tuple[int, int]]:
    """Three pairs that make a set with `card`, then three for runs. A missing one is the card."""
    sets = [(a, b) for a, b in combinations(range(card.rank, 52, 13), 2) if card.id not in (a, b)]
    near = range(max(card.id - 2, 0), min(card.id + 3, 52))
    runs = [(a, b) for a, b in combinations(near, 2) if is_meld(1 << a | 1 << b | card.bit)]
    return sets + runs + [(card.id, card.id)] * (3 - len(runs))


PARTNERS = np.array([partners(card) for card in DECK]).T.copy()
IS_PAIR = np.float32(PARTNERS[0] != PARTNERS[1])
PARTNER_SUMS = np.repeat(np.eye(2, dtype=np.float32), 3, axis=1)  # adds up sets, and runs


def describe(reading: Reading, choices: Options) -> Array:
    """The value network's input, with a row for each option."""
    row, hand, discard = choices
    loose, discards = loose_cards(hand), discard >= 0
    deadwood, top = value(loose), top_value(loose)
    thrown = BITS[discard] * discards
    step = np.searchsorted(DEADWOOD_STEPS[:-1], deadwood)
    steps = np.array(
        [
            discards,
            VALUES[discard] * discards / 10,
            deadwood / 25,
            np.minimum(deadwood, 14) / 10,
            np.minimum(deadwood - top, 11) / 10,
            top / 10,
            reading.steps[row, step],
            np.bitwise_count(hand & ~loose & near(loose)) / 3,
            np.bitwise_count(loose & fitting(hand)) / 2,
        ],
        np.float32,
    )
    parts = [
        steps.T,
        reading.cards[row, discard, EXTENDS:] * discards[:, None],
        deadwood[:, None] <= np.array([0, 1, 2, 3, 4, 6, 8, 10]),
        np.bitwise_count(loose)[:, None] <= np.arange(1, 8),
        *_outs(reading, choices, loose, deadwood, thrown),
        *_loose_cards(reading, row, loose),
        reading.context[row],
        _swaps(reading, row, deadwood, top),
        _signals(reading.seen, choices, loose, thrown),
        *_lowest(loose, reading.seen.knock_limit[row]),
    ]
    return np.concatenate(parts, axis=1, dtype=np.float32)


def _swaps(reading: Reading, row: Array, deadwood: Array, top: Array) -> Array:
    """How near a knock is, if a card that melds nothing replaces the highest loose one."""
    at_most = reading.drawing @ _AT_MOST
    over = deadwood - reading.seen.knock_limit[row]
    enough = np.where(over > 0, np.maximum(top - over, 0), 10).astype(int)
    gains = at_most.cumsum(axis=1) - at_most
    near_knock = over <= 0, over.clip(-10, 15) / 10, at_most[row, enough] * 2
    return np.array([*near_knock, gains[row, top.astype(int)] / 3], np.float32).T


def _lowest(loose: Array, limit: Array) -> list[Array]:
    """The deadwood of the lowest two, three and four loose cards, which a knock may keep."""
    below = np.bitwise_count(loose & _BELOW[:, None]).astype(np.int8)
    kept = np.minimum(
        np.bitwise_count(loose).astype(np.int8), np.arange(2, 5, dtype=np.int8)[:, None]
    )
    sums = np.maximum(kept[:, None] - below, 0).sum(axis=1).T
    return [np.minimum(sums, 20) / 10, sums <= limit[:, None]]


def _signals(seen: Knowledge, choices: Options, loose: Array, thrown: Array) -> Array:
    """What the opponent will have seen me do, which sways its discards and its knocks."""
    row, hand, _ = choices
    shown, gone = (seen.exposed | seen.offered)[row] & hand, seen.thrown[row] | thrown
    counted: list[Array] = [shown, shown & loose, shown & fitting(shown), loose & near(gone)]
    counted += [hand & near(thrown), gone & ACES * 0x7, gone & ACES * 0x3F]
    mean = (value(gone) + 10) / (np.bitwise_count(gone) + 1) / 5
    return np.array([*np.bitwise_count(counted) / 2, mean], np.float32).T


def _outs(
    reading: Reading, choices: Options, loose: Array, deadwood: Array, thrown: Array
) -> list[Array]:
    """What the cards that would meld can do for each hand, by how likely they are to come."""
    seen, (row, hand, _), size = reading.seen, choices, len(loose)
    option, out = each_card(fitting(hand) & (reading.unseen | seen.known)[row])
    kept = after_drawing(hand[option], out)
    left, place, bit = loose_cards(kept), row[option] * 52 + out, BITS[out]
    left_count, left_value = np.bitwise_count(left), value(left)
    melds = np.bitwise_count(loose)[option] > left_count
    drawing, throwing = reading.drawing.take(place) * 8, reading.throwing.take(place) * 8
    coming, gain = drawing + throwing, deadwood[option] - left_value
    next_outs = np.bitwise_count(fitting(kept) & ~kept & reading.likely[row[option]]) / 4
    unmelded = left | (hand[option] | bit) ^ kept  # the discard need not be the highest card
    next_melds = np.bitwise_count(fitting(unmelded) & ~bit & reading.likely[row[option]]) / 4
    exposed = (seen.exposed | seen.offered)[row] & hand

    def by_class(classes: Array, weights: Array) -> Array:
        return np.bincount(option * 8 + classes, weights, size * 8).reshape(size, 8)

    by_count, extends = np.minimum(left_count, 7), bit & fitting(hand ^ loose)[option] > 0
    theirs = reading.loose.take(place)
    knocks = (gain > 0) & (left_value <= seen.knock_limit[row[option]])
    sums = [
        coming * gain / 10,
        coming * melds,
        coming * extends,
        coming * (np.bitwise_count(loose)[option] > left_count + 1),
        throwing * melds * (bit & near(exposed)[option] > 0),  # the opponent may hold these back
        throwing * melds * (bit & near(thrown)[option] > 0),  # and may think that these are safe
        theirs * extends * VALUES[out] / 5,  # what it could lay off
        theirs * melds,
        drawing * knocks,
        throwing * knocks,
        throwing * melds * (bit & (ranks(thrown) * ACES)[option] > 0),
        drawing * melds * (bit & near(thrown)[option] > 0),
        drawing * melds * (bit & near(exposed)[option] > 0),
        coming * melds * (bit & fitting(exposed)[option] > 0),
    ]
    return [
        by_class(by_count, drawing * melds),
        by_class(by_count, throwing * melds),
        by_class(by_count, coming * melds * next_outs),
        by_class(DEADWOOD_BAND[left_value.astype(int)], coming * (gain > 0)),
        np.array([np.bincount(option, each, size) for each in sums]).T,
        by_class(by_count, coming * melds * next_melds),
    ]


def _loose_cards(reading: Reading, row: Array, loose: Array) -> list[Array]:
    """Each loose card's hopes and dangers, with the least promising first, and their sums."""
    option, card = each_card(loose)
    chances = np.maximum(flags(loose), 4 * reading.coming[row])
    first, second = (chances.take(option * 52 + each.take(card, axis=1)) for each in PARTNERS)
    hopes = PARTNER_SUMS @ (first * second * IS_PAIR.take(card, axis=1))
    dangers = reading.cards.reshape(-1, CARD_FACTS).take(row[option] * 52 + card, axis=0)
    hope, worth = hopes[0] + hopes[1], VALUES[card] / 10
    stays, laid_off = np.exp(-2 * hope), dangers[:, EXTENDS]
    traits = [worth, stays, *hopes, laid_off, dangers[:, COMPLETES], dangers[:, GIVES_GIN]]
    slot = (
        np.arange(len(card))
        - (np.cumsum(np.bitwise_count(loose), dtype=int) - np.bitwise_count(loose))[option]
    )
    slots = np.zeros((len(loose), 10, len(traits)), np.float32)
    order = np.argsort(option * 16.0 + hope - worth / 4, kind="stable")
    slots.reshape(-1, len(traits))[option * 10 + slot] = np.array(traits).take(order, axis=1).T
    sums = stays / 3, stays * worth, laid_off * worth, stays * (laid_off + dangers[:, COMPLETES])
    totals = np.array([np.bincount(option, each, len(loose)) for each in sums]).T
    return [slots[:, :SLOTS].reshape(len(loose), -1), totals]
