"""Meld arithmetic on masks: exact deadwood, the best arrangement, and perfect lay-offs.

Runs within a suit need no search, so they are looked up. Only the ways to take sets out are tried.
Public functions begin with `as_mask`, since they may be given cards or a numpy integer.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from operator import index
from typing import SupportsIndex

from referee.gin.cards import VALUES, Mask, as_mask

_SUIT = 0x1FFF
_ACES = 1 | 1 << 13 | 1 << 26 | 1 << 39  # times a mask of ranks: those ranks in every suit
_KINGS = _ACES << 12
_RUN_STARTS = (_SUIT >> 2) * _ACES
_WORTH_AT_LEAST = [(_SUIT & -(1 << max(worth - 1, 0))) * _ACES for worth in range(11)]
_OTHER_SUITS = [_ACES << card % 13 ^ 1 << card for card in range(52)]
_FEW_SETS = 3  # eleven cards hold no more


def _in_runs(mask: int) -> int:
    starts = mask & mask >> 1 & mask >> 2 & _RUN_STARTS
    return starts | starts << 1 | starts << 2


def _suit_values() -> list[int]:
    values = [0]
    for value in VALUES[:13]:
        values += [total + value for total in values]
    return values


_VALUE = _suit_values()
_RUNS = [_in_runs(suit) for suit in range(_SUIT + 1)]
_LOOSE = [_VALUE[suit ^ runs] for suit, runs in enumerate(_RUNS)]


def value(mask: Mask) -> int:
    """Return the total value of the cards in a mask, whether or not they are in melds."""
    return _sum_by_suit(_VALUE, as_mask(mask))


def least_deadwood(mask: Mask) -> int:
    """Return the least total value of the cards that are left over after melding.

    Every card in the mask counts, so remove your discard first if it has eleven.
    """
    mask = mask if type(mask) is int else as_mask(mask)
    # The hottest function of the arena, so _sum_by_suit and set_ranks are written out in it.
    loose = _LOOSE
    c, d, h, s = mask & 0x1FFF, mask >> 13 & 0x1FFF, mask >> 26 & 0x1FFF, mask >> 39
    least = loose[c] + loose[d] + loose[h] + loose[s]
    ranks = c & d & (h | s) | h & s & (c | d)
    if not ranks:
        return least
    if ranks.bit_count() > _FEW_SETS:
        return _sum_by_suit(_LOOSE, mask ^ _best_sets(mask))
    for set_c, set_d, set_h, set_s in _set_choices(mask & ranks * _ACES):
        left = loose[c ^ set_c] + loose[d ^ set_d] + loose[h ^ set_h] + loose[s ^ set_s]
        if left < least:
            least = left
    return least


def best_melds(mask: Mask) -> list[int]:
    """Return the masks of the melds that leave the least deadwood.

    The runs come first, each as long as it can be, and then the sets.
    """
    mask = as_mask(mask)
    sets = _best_sets(mask)
    runs = []
    for shift in (0, 13, 26, 39):
        cards = _RUNS[(mask ^ sets) >> shift & _SUIT]
        while cards:
            run = cards & ~(cards + (cards & -cards))
            runs.append(run << shift)
            cards ^= run
    return runs + [sets & rank * _ACES for rank in _bits(set_ranks(sets))]


def is_meld(mask: Mask) -> bool:
    """Return whether all the cards in a mask together make one set or one run."""
    mask = as_mask(mask)
    if mask.bit_count() < 3:
        return False
    lowest = mask & -mask
    is_run = not mask & (mask + lowest) and not (mask ^ lowest) & _ACES
    return is_run or not mask & ~(_ACES << (lowest.bit_length() - 1) % 13)


def knocking_discards(mask: Mask, discards: Mask, limit: SupportsIndex) -> int:
    """Return the mask of those `discards` that would leave `mask` with at most `limit` deadwood."""
    # A discard lowers deadwood by its own value at most, and by just that if it fits no meld.
    limit = index(limit)
    excess = least_deadwood(mask) - limit
    if excess > 10:
        return 0
    mask, discards = as_mask(mask), as_mask(discards)
    knocks = discards & _WORTH_AT_LEAST[max(excess, 0)]
    for bit in _bits(knocks & meldable(mask)):
        if least_deadwood(mask ^ bit) > limit:
            knocks ^= bit
    return knocks


def best_discards(mask: Mask, discards: Mask) -> int:
    """Return the mask of those `discards` that would leave `mask` with the least deadwood."""
    mask, discards = as_mask(mask), as_mask(discards)
    runs, sets = _in_runs(mask), mask & set_ranks(mask) * _ACES
    idle = discards & ~(runs | sets)
    worth = 10
    while worth and not idle & _WORTH_AT_LEAST[worth]:
        worth -= 1
    best = idle & _WORTH_AT_LEAST[worth]
    # Where all melds fit at once, none is worth breaking. Otherwise the same bound applies.
    if runs & sets or not best:
        rivals = discards & _WORTH_AT_LEAST[worth] ^ best
        least = least_deadwood(mask) - worth if best else value(mask)
        for bit in _bits(rivals):
            left = least_deadwood(mask ^ bit)
            if left <= least:
                best, least = bit if left < least else best | bit, left
    return best


def best_layoffs(mask: Mask, melds: Iterable[Mask]) -> int:
    """Return the mask of the cards to add to the knocker's `melds`.

    They are chosen to leave the rest of `mask`, the defender's cards, with the least deadwood.
    """
    mask = as_mask(mask)
    choices = [0]
    for meld in map(as_mask, melds):
        for chains in _extensions(meld, mask):
            choices += [laid | chain for chain in chains for laid in choices if not laid & chain]
    if len(choices) == 1:
        return 0
    return min(choices, key=lambda laid: (least_deadwood(mask ^ laid), laid.bit_count(), laid))


def _extensions(meld: int, held: int) -> Iterator[list[int]]:
    """For each open end of a meld, the chains of held cards that fit there."""
    if rank := set_ranks(meld):
        fourth = held & rank * _ACES
        yield [fourth] if fourth else []
        return
    for end, edge, upwards in (
        (meld & -meld, _ACES, False),
        (1 << meld.bit_length() - 1, _KINGS, True),
    ):
        chains, chain = [], 0
        while not end & edge and (end := end << 1 if upwards else end >> 1) & held:
            chain |= end
            chains.append(chain)
        yield chains


def _best_sets(mask: int) -> int:
    """The cards to put in sets; of equally good choices, the smallest mask."""
    ranks = set_ranks(mask)
    if not (in_sets := mask & ranks * _ACES) & _in_runs(mask):
        return in_sets  # no run wants any of them
    choices = [0]
    for rank in _bits(ranks):
        if len(choices) > 6**_FEW_SETS:
            # Sets from here up cannot reach below four ranks down, so choices that agree on
            # those four have the same future. Keeping the best of each bounds huge hands.
            near = (_SUIT & -max(rank >> 4, 1)) * _ACES
            choices.sort(key=lambda sets: (_sum_by_suit(_LOOSE, mask ^ sets), sets), reverse=True)
            choices = list({sets & near: sets for sets in choices}.values())
        choices += [sets | new for new in _sets_of(mask & rank * _ACES) for sets in choices]
    return min(choices, key=lambda sets: (_sum_by_suit(_LOOSE, mask ^ sets), sets))


@lru_cache(maxsize=1 << 14)
def _set_choices(cards: int) -> list[tuple[int, int, int, int]]:
    """Every way to take at least one set out of `cards`, suit by suit."""
    choices = [0]
    for rank in _bits(set_ranks(cards)):
        choices += [sets | new for new in _sets_of(cards & rank * _ACES) for sets in choices]
    return [(m & _SUIT, m >> 13 & _SUIT, m >> 26 & _SUIT, m >> 39) for m in choices[1:]]


def _sets_of(one_rank: int) -> Iterable[int]:
    if one_rank.bit_count() == 3:
        return (one_rank,)
    return one_rank, *(one_rank ^ bit for bit in _bits(one_rank))


def meldable(mask: Mask) -> int:
    """Return the mask of the cards that could be in a meld, though perhaps not all at once."""
    mask = as_mask(mask)
    return _in_runs(mask) | mask & set_ranks(mask) * _ACES


def makes_meld(mask: Mask, card: SupportsIndex) -> bool:
    """Return whether the card with this id makes a meld with two other cards of `mask`."""
    mask, card = as_mask(mask), index(card)
    shift, rank = card - card % 13, card % 13
    in_set = (mask & _OTHER_SUITS[card]).bit_count() > 1
    return in_set or _RUNS[mask >> shift & _SUIT | 1 << rank] >> rank & 1 == 1


def set_ranks(mask: int) -> int:
    c, d, h, s = mask & _SUIT, mask >> 13 & _SUIT, mask >> 26 & _SUIT, mask >> 39
    return c & d & (h | s) | h & s & (c | d)


def _sum_by_suit(table: list[int], mask: int) -> int:
    c, d, h, s = mask & _SUIT, mask >> 13 & _SUIT, mask >> 26 & _SUIT, mask >> 39
    return table[c] + table[d] + table[h] + table[s]


def _bits(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest
        mask ^= lowest
