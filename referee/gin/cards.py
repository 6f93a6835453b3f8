"""Cards and sets of cards. Inside the engine a card is its id and a set is a 52-bit mask."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, total_ordering
from numbers import Integral
from operator import index
from typing import SupportsIndex, overload

RANKS = "A23456789TJQK"
SUITS = "CDHS"
SPADES = 3
ALL_CARDS = (1 << 52) - 1
NAMES = tuple(rank + suit for suit in SUITS for rank in RANKS)
VALUES = tuple(min(card % 13 + 1, 10) for card in range(52))

_IDS = {name: card for card, name in enumerate(NAMES)}
_SYMBOLS = str.maketrans("♣♦♥♠", SUITS, "\ufe0f")  # phones put U+FE0F after a suit symbol
_CLUBS, _DIAMONDS, _HEARTS, _SPADES = (0x1FFF << 13 * suit for suit in range(4))


class MalformedCard(ValueError):
    """The text or the number names no card."""


@total_ordering
class Card:
    """A card is one of the 52, and is made from its name or its id.

    A name is a rank and then a suit, as in `TD`, `10d` or `10♦`. A name or an id that fits no card
    raises ValueError. Cards cannot be changed, and they sort in order of id.

    >>> card = Card("10♦")
    >>> str(card), card.rank, card.suit, card.value, card.id
    ('TD', 9, 1, 10, 22)
    >>> Card(22) is card
    True
    """

    __slots__ = ("bit", "id", "rank", "suit", "value")
    id: int
    """The id runs from 0 to 51, and is 13 times the suit plus the rank."""
    rank: int
    """The rank runs from 0 for an ace to 12 for a king."""
    suit: int
    """The suit is 0 for clubs, 1 for diamonds, 2 for hearts and 3 for spades."""
    value: int
    """The card counts this much as deadwood: 1 for an ace, 10 for a face card, or its number."""
    bit: int
    """The mask that holds only this card is `1 << id`."""

    def __new__(cls, name: str | SupportsIndex) -> Card:
        """From a name or an id. Each card exists once, so cards compare and hash by identity."""
        if not isinstance(name, str):
            return _card_with_id(name)
        card = _IDS.get(name)
        if card is None:
            card = _IDS.get(name.strip().upper().translate(_SYMBOLS).replace("10", "T"))
        if card is None:
            raise MalformedCard(f"{name[:20]!r} is not a card; write rank then suit, as in TD")
        return DECK[card]

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a card cannot be changed")

    def __reduce__(self) -> tuple[type[Card], tuple[str]]:
        return Card, (NAMES[self.id],)

    def __index__(self) -> int:
        return self.id

    # The engine's sums on ids, such as `1 << card` and `KNOCK + card`, work on a card too.
    def __rlshift__(self, number: int) -> int:
        return number << self.id

    def __rrshift__(self, number: int) -> int:
        return number >> self.id

    def __floordiv__(self, number: int) -> int:
        return self.id // number

    def __mod__(self, number: int) -> int:
        return self.id % number

    def __radd__(self, number: int) -> int:
        if number == 0:  # as in sum(cards), whose author hardly wants a sum of ids
            raise TypeError("cards cannot be added up; add up each card.value, card.id or card.bit")
        return number + self.id

    def __lt__(self, other: Card) -> bool:
        return self.id < other.id

    def __repr__(self) -> str:
        return NAMES[self.id]


def _print_card(card_id: int) -> Card:
    card = object.__new__(Card)
    facts = (1 << card_id, card_id, card_id % 13, card_id // 13, VALUES[card_id])
    for name, fact in zip(Card.__slots__, facts, strict=True):
        object.__setattr__(card, name, fact)
    return card


DECK = tuple(map(_print_card, range(52)))
"""The deck has all 52 cards in order of id, so `DECK[5]` is the card with the id 5."""


def _card_with_id(card_id: SupportsIndex) -> Card:
    if isinstance(card_id, bool) or not hasattr(card_id, "__index__"):
        raise TypeError(f"a card is a name such as 'TD' or an id from 0 to 51, not {card_id!r:.40}")
    if not 0 <= index(card_id) < len(DECK):
        raise MalformedCard(
            f"{card_id} is not a card's id, which is 0 to 51; for a mask, use CardSet.from_mask"
        )
    return DECK[card_id]


def as_mask(cards: Mask) -> int:
    """Python's own integer, since numpy's overflow. A card must not be taken for its id here."""
    if type(cards) is int:
        return cards
    return mask_of(cards) if isinstance(cards, Card | CardSet) else index(cards)


@cache
def _cards_of_suit(mask: int) -> tuple[Card, ...]:
    if not mask:
        return ()
    lowest = mask & -mask
    return (DECK[lowest.bit_length() - 1], *_cards_of_suit(mask ^ lowest))


def cards_in(mask: Mask) -> tuple[Card, ...]:
    """Return the cards of a mask as `Card` objects, in order of id. `ids_in` gives their ids."""
    mask = mask if type(mask) is int else as_mask(mask)
    return (
        _cards_of_suit(mask & _CLUBS)
        + _cards_of_suit(mask & _DIAMONDS)
        + _cards_of_suit(mask & _HEARTS)
        + _cards_of_suit(mask & _SPADES)
    )


def ids_in(mask: Mask) -> list[int]:
    """Return the ids of the cards in a mask, in rising order.

    >>> ids_in(0b100101)
    [0, 2, 5]
    """
    return [card.id for card in cards_in(mask)]


def mask_of(cards: Card | Iterable[str | SupportsIndex]) -> int:
    """The mask of one card, of several cards or ids, or of their names with spaces between."""
    if isinstance(cards, CardSet):
        return cards.mask
    if isinstance(cards, Card):
        return cards.bit
    if not hasattr(cards, "__iter__") and hasattr(cards, "__index__"):
        raise TypeError(
            f"{cards} could be an id or a mask; write Card({cards}) or CardSet.from_mask({cards})"
        )
    mask = 0
    for card in cards.split() if isinstance(cards, str) else cards:
        mask |= (card if type(card) is Card else Card(card)).bit
    return mask


class CardSet(Sequence[Card]):
    """A CardSet is a set of cards that cannot be changed, and also a sequence in order of id.

    Make one from cards, names or ids, or from one text with spaces between the names. The operators
    `+`, `-` and `&` take a card or several cards, and return a new set. `<=` and `>=` test whether
    one set is within another.

    >>> str(CardSet("KS 2C") + Card("AC") - Card("KS"))
    'AC 2C'
    """

    __slots__ = ("mask",)
    mask: int
    """The mask is the same set as an integer, with the bit `1 << id` set for each card."""

    def __init__(self, cards: Iterable[str | SupportsIndex] = ()) -> None:
        self.mask = mask_of(cards)

    @staticmethod
    def from_mask(mask: Mask) -> CardSet:
        """Return the set of the cards whose bits are set in a mask."""
        cards = _new(CardSet)
        cards.mask = mask if type(mask) is int else as_mask(mask)
        return cards

    def __add__(self, other: Card | Iterable[Card]) -> CardSet:
        cards = _new(CardSet)
        cards.mask = self.mask | (other.bit if type(other) is Card else mask_of(other))
        return cards

    def __sub__(self, other: Card | Iterable[Card]) -> CardSet:
        cards = _new(CardSet)
        cards.mask = self.mask & ~(other.bit if type(other) is Card else mask_of(other))
        return cards

    def __and__(self, other: Card | Iterable[Card]) -> CardSet:
        return CardSet.from_mask(self.mask & mask_of(other))

    __or__ = __ror__ = __add__
    __rand__ = __and__

    def __rsub__(self, other: Iterable[Card]) -> CardSet:
        return CardSet.from_mask(mask_of(other) & ~self.mask)

    def __le__(self, other: Iterable[Card]) -> bool:
        return not self.mask & ~mask_of(other)

    def __ge__(self, other: Iterable[Card]) -> bool:
        return not mask_of(other) & ~self.mask

    def __contains__(self, card: object) -> bool:
        if type(card) is Card:
            return bool(self.mask & card.bit)
        if isinstance(card, str):
            return Card(card) in self
        return isinstance(card, Integral) and int(card) in ids_in(self.mask)

    def __iter__(self) -> Iterator[Card]:
        return iter(cards_in(self.mask))

    @overload
    def __getitem__(self, index: int) -> Card: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Card, ...]: ...
    def __getitem__(self, index: int | slice) -> Card | tuple[Card, ...]:
        return cards_in(self.mask)[index]

    def __len__(self) -> int:
        return self.mask.bit_count()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CardSet) and self.mask == other.mask

    def __hash__(self) -> int:
        return hash(self.mask)

    def __str__(self) -> str:
        return " ".join([NAMES[card.id] for card in cards_in(self.mask)])

    def __repr__(self) -> str:
        return f"CardSet('{self}')"


_new = object.__new__
Mask = SupportsIndex | CardSet
"""What the engine takes for a mask: an integer of any kind, a `CardSet` or one `Card`."""
