"""What the value function sees of a position, for thousands of positions at once.

Arrays hold masks of cards. The figures need only be fixed, not exact: an error costs the luck
estimate some precision, and cannot bias it.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena.replays.chances import Chance

Masks: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float32]
Columns: TypeAlias = Mapping[str, Masks]

_SUIT = 0x1FFF
_SHIFTS = (0, 13, 26, 39)
_ACES = sum(1 << shift for shift in _SHIFTS)
_MIDDLES = 0x0FFE * _ACES  # neither aces nor kings
_TENS = 0x1E00 * _ACES  # and the face cards
_CARDS = (1 << 52) - 1

_SUITS = np.arange(_SUIT + 1, dtype=np.int64)
_VALUE = ((_SUITS[:, None] >> np.arange(13) & 1) * np.minimum(np.arange(1, 14), 10)).sum(axis=1)
_UP_TO = np.array([((1 << top) - 1) * _ACES for top in (*range(10), 13)])  # cards, by value
_TOP_RANK = np.array([1 << ranks.bit_length() >> 1 for ranks in range(_SUIT + 1)], np.int64)
_STARTS = _SUITS & _SUITS >> 1 & _SUITS >> 2
_OUTSIDE_RUNS = _SUITS & ~(_STARTS | _STARTS << 1 | _STARTS << 2)
# The loose cards with their value above them, so that suits add up and the least is the best.
_LOOSE = [_VALUE[_OUTSIDE_RUNS] << 52 | _OUTSIDE_RUNS << shift for shift in _SHIFTS]


def columns(events: Sequence[Chance] | Masks) -> Columns:
    """The chances' fields by name, each as an array."""
    return dict(zip(Chance._fields, np.array(events, dtype=np.int64).T, strict=True))


def features(at: Columns, row: Masks, card: Masks) -> Floats:
    """A column for each position, in which the seat of chance `row` has just got `card`."""
    other_loose = loose_cards(at["other"])
    theirs = _Prospects(at["other"], other_loose, at["stock"], at["knock_limit"])
    their_throws = _next_discards(other_loose, at["stock"] | at["held"], at["other_greed"])
    left = np.bitwise_count(at["stock"])
    settled = [
        *theirs.rows,
        *(left, np.minimum(left, 8), at["is_deal"], np.minimum(at["knock_limit"], 10)),
        *(at["haste"], at["other_haste"], at["greed"], at["other_greed"]),
        theirs.may_knock * at["other_haste"],
    ]

    stock, limit = at["stock"][row] & ~card, at["knock_limit"][row]
    eleven = at["held"][row] | card
    loose = loose_cards(eleven)
    outs = _fitting(loose) & stock
    idle = loose & ~_fitting(loose | outs)
    highest = _highest(loose)
    knocks = _value(loose ^ highest) <= limit
    other = at["other"][row]
    throws = _next_discards(loose, stock | other, np.where(knocks, 10, at["greed"][row]))
    thrown = throws & -throws
    mine = _Prospects(eleven ^ thrown, loose ^ thrown, stock, limit)

    other_loose, their_throws, their_idle = other_loose[row], their_throws[row], theirs.idle[row]
    completions, extensions = theirs.completions[row], theirs.extensions[row]
    wanted, they_want = mine.completions | mine.extensions, completions | extensions
    their_gin_cards, their_deadwood = theirs.gin_cards[row], theirs.deadwood[row]
    gin = mine.deadwood == 0
    margin = their_deadwood - _value(other_loose & mine.extensions) * ~gin - mine.deadwood
    fed, taken = their_deadwood.copy(), np.flatnonzero(thrown & they_want)
    fed_loose = loose_cards(other[taken] | thrown[taken])
    fed[taken] = _value(fed_loose ^ _highest(fed_loose))  # their deadwood if they take my discard
    count = np.bitwise_count
    throw_count = np.maximum(count(throws), 1)
    their_throw_count = np.maximum(count(their_throws), 1)
    their_knock_cards = theirs.knock_cards[row]
    rows = [
        *mine.rows,
        *(count(outs), throw_count, count(throws & ~idle) / throw_count),
        # What each side holds loose, and so may throw, that the other side wants.
        *(thrown & they_want != 0, (their_deadwood - fed) / throw_count),
        *((fed <= limit) / throw_count, (fed == 0) / throw_count),
        their_throws & -their_throws & wanted != 0,
        count(throws & completions) / throw_count,
        count(throws & extensions) / throw_count,
        count(throws & their_gin_cards) / throw_count,
        *(count(loose & completions), count(loose & extensions), _value(loose & they_want)),
        *(count(idle & they_want), count(loose & their_gin_cards)),
        count(their_throws & wanted) / their_throw_count,
        *(count(other_loose & mine.completions), count(other_loose & mine.extensions)),
        *(_value(other_loose & wanted), count(their_idle & wanted)),
        *(count(other_loose & mine.gin_cards), count(other_loose & mine.knock_cards)),
        count(their_throws & mine.gin_cards) / their_throw_count,
        count(their_throws & mine.knock_cards) / their_throw_count,
        count(throws & their_knock_cards) / throw_count,
        *(count(loose & their_knock_cards), count(wanted & they_want & stock)),
        # Draws that one side has no use for, and will pass on to the other.
        count(completions & stock & ~_near(loose)),
        count(mine.completions & stock & ~_near(other_loose)),
        *(card & completions != 0, card & extensions != 0, card & their_gin_cards != 0),
        # How a knock would end.
        *(gin, gin * their_deadwood, knocks * margin, knocks & (margin <= 0)),
        knocks * at["haste"][row],
        theirs.may_knock[row] & (margin <= 0),
    ]
    return np.vstack([np.array(settled, np.float32)[:, row], np.array(rows, np.float32)])


class _Prospects:
    """Ten cards, and what the cards that are still in the stock could do for them."""

    def __init__(self, held: Masks, loose: Masks, stock: Masks, limit: Masks) -> None:
        count = np.bitwise_count
        self.deadwood = _value(loose)
        self.may_knock = self.deadwood <= limit
        self.completions = _fitting(loose)
        self.extensions = _fitting(held) & ~self.completions & ~held
        outs = self.completions & stock
        self.idle = loose & ~_fitting(loose | outs)
        loose_count, highest, idle_value = count(loose), _value(_highest(loose)), _value(self.idle)
        joining = _extending(held ^ loose)
        self.gin_cards = np.where(
            loose_count == 1,
            joining,
            np.where(loose_count <= 3, self.completions, 0),
        )
        # Roughly the cards that allow a knock: a low one, or one that melds enough of the rest.
        room, top_idle = limit - self.deadwood + highest, _value(_highest(self.idle))
        low = _UP_TO[np.clip(room, 0, 10)] & stock
        too_low = _UP_TO[np.clip((self.deadwood - top_idle - limit - 1) // 2, 0, 10)]
        self.knock_cards = self.completions & ~too_low | joining * (room >= 0)
        second = _value(_highest(loose ^ _highest(loose)))
        self.rows = [
            *(count(self.knock_cards & stock), count(low), np.clip(room, -12, 10), second),
            *(top_idle, count(outs & _TENS), count(loose & _TENS), count(_near(loose) & stock)),
            *(self.deadwood, np.minimum(self.deadwood, 20), highest),
            *(self.may_knock, self.deadwood - highest <= limit),
            *(loose_count, np.minimum(loose_count, 4), count(self.idle), idle_value),
            *(count(outs), _value(outs), count(joining & stock)),
            *(count(self.extensions & stock), count(self.gin_cards & stock)),
            count(outs) * (idle_value - top_idle <= limit),
        ]


def _next_discards(loose: Masks, unseen: Masks, greed: Masks) -> Masks:
    """The loose cards that a bot is likeliest to throw.

    A greedy one throws the highest. Others keep a card for each unseen card that would meld it.
    """
    once, twice, thrice = (np.zeros_like(loose) for _ in range(3))
    for hopeful in _hopes(loose, np.where(greed < 8, unseen, 0)):
        thrice |= twice & hopeful
        twice |= once & hopeful
        once |= hopeful
    groups = (loose & ~once, once & ~twice, twice & ~thrice, thrice)
    tops = [_value(_highest(group)) for group in groups]
    worths = [np.where(top, top - 2 * hopes, -99) for hopes, top in enumerate(tops)]
    most = np.maximum.reduce(worths)
    throws = np.zeros_like(loose)
    for group, top, worth in zip(groups, tops, worths, strict=True):
        throws |= (group & ~_UP_TO[np.maximum(top - 1, 0)]) * (worth == most)
    return throws


def _hopes(loose: Masks, unseen: Masks) -> Iterator[Masks]:
    """For each way to meld with another loose card and an unseen one, the cards that can."""
    for a, b in ((loose, unseen), (unseen, loose)):
        yield loose & (a & _MIDDLES & b >> 1) >> 1
        yield loose & (a & _MIDDLES & b << 1) << 1
        yield loose & a >> 1 & b << 1 & _MIDDLES
    paired, (c, d, h, s) = loose & _ranks_held_twice(loose) * _ACES, _suits(unseen)
    yield paired & (c | d | h | s) * _ACES
    yield paired & _ranks_held_twice(unseen) * _ACES


def _ranks_held_twice(cards: Masks) -> Masks:
    c, d, h, s = _suits(cards)
    ranks: Masks = c & d | h & s | (c | d) & (h | s)
    return ranks


def _near(cards: Masks) -> Masks:
    """The cards of the same rank as one of these, or next to one in its suit."""
    c, d, h, s = _suits(cards)
    near: Masks = (c | d | h | s) * _ACES | (cards & ~_ACES) >> 1 | cards << 1 & ~_ACES
    return near


def _extending(melded: Masks) -> Masks:
    """The cards that would join a set, or either end of a run."""
    c, d, h, s = _suits(melded)
    middles = melded & melded >> 1 & melded << 1 & _MIDDLES
    ends = (middles >> 1 & _MIDDLES) >> 1 | (middles << 1 & _MIDDLES) << 1
    joining: Masks = (ends | (c & d & (h | s) | h & s & (c | d)) * _ACES) & ~melded
    return joining


def loose_cards(hands: Masks) -> Masks:
    """The cards that an arrangement with the least deadwood leaves out."""
    c, d, h, s = _suits(hands)
    return _arrange(hands, c & d & (h | s) | h & s & (c | d)) & _CARDS


def _arrange(hands: Masks, set_ranks: Masks) -> Masks:
    c, d, h, s = _suits(hands)
    best: Masks = _LOOSE[0][c] + _LOOSE[1][d] + _LOOSE[2][h] + _LOOSE[3][s]
    rows = np.flatnonzero(set_ranks)
    if len(rows):
        rank = set_ranks[rows] & -set_ranks[rows]
        whole, later = hands[rows], set_ranks[rows] ^ rank
        rest = whole & ~(rank * _ACES)
        fours, more = np.flatnonzero(np.bitwise_count(whole ^ rest) == 4), np.flatnonzero(later)
        # The lowest rank makes a set, or no set, or three of its four cards do.
        origin = np.concatenate([np.arange(len(rows)), more, *[fours] * 4])
        spared = [rest[fours] | rank[fours] << shift for shift in _SHIFTS]
        choices = np.concatenate([rest, whole[more], *spared])
        np.minimum.at(best, rows[origin], _arrange(choices, later[origin]))
    return best


def _suits(cards: Masks) -> tuple[Masks, Masks, Masks, Masks]:
    return cards & _SUIT, cards >> 13 & _SUIT, cards >> 26 & _SUIT, cards >> 39


def _value(cards: Masks) -> Masks:
    c, d, h, s = _suits(cards)
    total: Masks = _VALUE[c] + _VALUE[d] + _VALUE[h] + _VALUE[s]
    return total


def _highest(cards: Masks) -> Masks:
    c, d, h, s = _suits(cards)
    top: Masks = cards & _TOP_RANK[c | d | h | s] * _ACES
    return top & -top


def _fitting(cards: Masks) -> Masks:
    """Every card that makes a meld with two of these."""
    middles, above, below = cards & _MIDDLES, cards >> 1, cards << 1
    runs = (middles & above) >> 1 | (middles & below) << 1 | above & below & _MIDDLES
    fitting: Masks = runs | _ranks_held_twice(cards) * _ACES
    return fitting
