"""Deadwood and melds, for any collection of cards."""

from collections.abc import Iterable

from referee.gin.cards import Card, CardSet, mask_of
from referee.gin.melding import best_layoffs, best_melds, least_deadwood


def deadwood(cards: str | Iterable[Card]) -> int:
    """Return the least total value of the cards that are left over after melding.

    `cards` is any number of cards, or their names with spaces between. All of them count, so
    subtract your discard first if you hold eleven.

    >>> deadwood("AC 2C 3C 7D 7H 7S KH 5S")
    15
    """
    return least_deadwood(cards.mask if type(cards) is CardSet else mask_of(cards))


def melds(cards: str | Iterable[Card]) -> list[CardSet]:
    """Return the melds that leave these cards with the least deadwood.

    A meld is three or more cards of one rank, or three or more in sequence in one suit.

    >>> melds("AC 2C 3C 7D 7H 7S KH 5S")
    [CardSet('AC 2C 3C'), CardSet('7D 7H 7S')]
    """
    return [CardSet.from_mask(meld) for meld in best_melds(mask_of(cards))]


def layoffs(cards: str | Iterable[Card], knocker_melds: Iterable[str | Iterable[Card]]) -> CardSet:
    """Return the cards that a defender who holds `cards` would add to the knocker's melds.

    They are chosen to leave the defender with the least deadwood.

    >>> layoffs("4C 5C 9H", ["AC 2C 3C"])
    CardSet('4C 5C')
    """
    return CardSet.from_mask(best_layoffs(mask_of(cards), [mask_of(m) for m in knocker_melds]))
