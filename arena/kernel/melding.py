"""Deadwood, melds and knocks for arrays of hands. A hand is a mask, as in `CardSet.mask`."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arena.kernel.calls import call
from arena.kernel.layout import as_rules, pack_rules
from referee.gin.cards import ALL_CARDS
from referee.gin.rules import Rules


def least_deadwood(hands: ArrayLike) -> NDArray[np.int32]:
    """Return the least deadwood of each hand, in an array of the same shape as `hands`.

    `hands` is an array or a list of masks, with at most eleven cards in each.

    >>> from arena.sdk import CardSet
    >>> least_deadwood([CardSet("AC 2C 3C KD").mask, CardSet("7C 7D 7H").mask]).tolist()
    [10, 0]
    """
    masks = _masks(hands)
    deadwood = np.empty(masks.shape, np.int32)
    call("gin_least_deadwood", masks, masks.size, deadwood)
    return deadwood


def best_melds(hands: ArrayLike) -> NDArray[np.uint64]:
    """Return the melds that the referee would show for each hand in an array of masks.

    The result has one more axis, with three masks for each hand. A mask of 0 stands for no meld.
    """
    masks = _masks(hands)
    melds = np.zeros((*masks.shape, 3), np.uint64)
    call("gin_best_melds", masks, masks.size, melds)
    return melds


def loose_cards(hands: ArrayLike) -> NDArray[np.uint64]:
    """Return, for each hand in an array of masks, the mask of the cards outside its best melds."""
    masks = _masks(hands)
    loose = np.empty(masks.shape, np.uint64)
    call("gin_loose_cards", masks, masks.size, loose)
    return loose


def best_discards(hands: ArrayLike) -> NDArray[np.uint64]:
    """Return, for each hand in an array of masks, the mask of its best discards.

    Those are the cards whose discard would leave the least deadwood.
    """
    masks = _masks(hands)
    discards = np.empty(masks.shape, np.uint64)
    call("gin_best_discards", masks, masks.size, discards)
    return discards


def knock_points(
    knockers: ArrayLike, defenders: ArrayLike, rules: Rules | str = "standard"
) -> NDArray[np.int32]:
    """Return the points that each knocker wins, or minus what it loses to an undercut.

    Both arrays hold masks of ten cards, and they are broadcast against each other. The first upcard
    is not known here, so no knock limit is checked and nothing is doubled.
    """
    both = np.broadcast_arrays(_masks(knockers, (10, 10)), _masks(defenders, (10, 10)))
    attack, defence = (np.array(masks, order="C") for masks in both)
    if (attack & defence).any():
        raise ValueError("A knocker and its defender cannot hold the same card.")
    points = np.empty(attack.shape, np.int32)
    call("gin_knock_points", pack_rules(as_rules(rules)), attack, defence, points.size, points)
    return points


def _masks(hands: ArrayLike, sizes: tuple[int, int] = (0, 11)) -> NDArray[np.uint64]:
    given = np.asarray(hands)
    if not given.size:
        return np.empty(given.shape, np.uint64)
    if given.dtype.kind not in "iu":
        raise TypeError(
            "Hands must be masks, which are whole numbers of 52 bits such as CardSet.mask, "
            f"but numpy reads these as {given.dtype}."
        )
    if given.dtype.itemsize < 8 and not isinstance(hands, int | list | tuple):
        raise TypeError(f"A mask has 52 bits, so hands must be uint64 or int64, not {given.dtype}.")
    masks = np.require(given, np.uint64, ("C", "A"))
    if masks.max() > ALL_CARDS:  # as is any negative number, by now
        wrong = given[masks > ALL_CARDS].flat[0]
        raise ValueError(f"{wrong} is not a hand: a mask is a number from 0 to 2**52 - 1.")
    (fewest, most), counts = sizes, np.bitwise_count(masks)
    if counts.min() < fewest or counts.max() > most:
        wrong = counts[(counts < fewest) | (counts > most)].flat[0]
        allowed = most if fewest == most else f"at most {most}"
        raise ValueError(f"A hand must have {allowed} cards, but one of these has {wrong}.")
    return masks
