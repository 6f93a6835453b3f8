"""A guess at the hidden cards that fits everything one seat has seen."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from math import inf
from operator import index
from random import Random
from typing import Any, SupportsFloat, TypeAlias

from arena.sdk import DECK, Card, View
from arena.sdk.engine import PASS, STOCK, TAKE, Hand

_UPCARD = 20  # its place in a deck: after both hands, before the stock
_DRAWS_AND_PASS = {"pass": PASS, "take": TAKE, "stock": STOCK}

Weights: TypeAlias = Mapping[Any, SupportsFloat] | Iterable[SupportsFloat]
Chances: TypeAlias = tuple[tuple[float, ...], ...]


def sample_hand(view: View, random: Random, weights: Weights | None = None) -> Hand:
    """Guess the cards that a view hides, and return a `Hand` that has been played up to that view.

    Without `weights`, every deck that fits the view is equally likely, so nothing is inferred from
    how the opponent chose to play. With them, the chance of each hand that the opponent might hold
    is in proportion to the product of its unseen cards' weights. They are 52 numbers in order of
    id, or a mapping from cards, names or ids, in which a card that is left out has the weight 1.
    """
    deal, seat = view.deal, view.seat
    sheets = [pair[::-1] if seat else pair for pair in deal.sheets]
    dealer = seat if deal.dealer else 1 - seat
    hand = Hand(view.rules, _sample_deck(view, random, weights), dealer, deal.number, sheets)
    for made, (kind, _, card) in enumerate(view.moves):
        if made == len(hand.moves):  # or else it is the forced draw, which the engine has made
            hand.play(card.id if card and kind == "discard" else _DRAWS_AND_PASS[kind])
    return hand


def holding_chances(view: View, weights: Weights | None) -> Chances:
    """A table for dealing the opponent's hidden cards, by going through the unseen ones in order.

    `[i][k]` is the chance that it holds card number i, if it holds k of those from that one on.
    """
    by_id = [1.0] * 52 if weights is None else _weights_by_id(weights)
    odds, hidden = tuple(by_id[card.id] for card in view.unseen), 10 - len(view.opponent_known)
    if (possible := sum(map(bool, odds))) < hidden:
        raise ValueError(
            f"The opponent holds {hidden} unseen cards, but the weights are above 0 for only "
            f"{possible} of the cards that it could hold."
        )
    return _chances(odds)


@lru_cache(maxsize=64)
def _chances(odds: tuple[float, ...]) -> Chances:
    # Scaled to whole numbers, products of ten weights are exact and cannot overflow or vanish.
    ratios = [weight.as_integer_ratio() for weight in odds]
    scale = max(denominator for _, denominator in ratios)
    sums = [1] + [0] * 10  # sums[k] adds up the products of every k of the cards gone through
    table = []
    for numerator, denominator in reversed(ratios):
        weight = numerator * (scale // denominator)
        holding = [0] + [weight * total for total in sums[:-1]]
        sums = [held + total for held, total in zip(holding, sums, strict=True)]
        table.append(tuple(held / (total or 1) for held, total in zip(holding, sums, strict=True)))
    return tuple(reversed(table))


def _weights_by_id(weights: Weights) -> list[float]:
    if isinstance(weights, Mapping):
        given: list[Any] = [1] * 52
        for card, weight in weights.items():
            card_id = Card(card).id if isinstance(card, str) else index(card)
            if not 0 <= card_id < 52:
                raise ValueError(f"The weights name the card {card}, but ids run from 0 to 51.")
            given[card_id] = weight
    elif len(given := list(weights)) != 52:
        raise ValueError(f"Expected a weight for each of the 52 cards, not {len(given)} of them.")
    for card, weight in zip(DECK, given, strict=True):
        is_number = hasattr(weight, "__float__") and not getattr(weight, "ndim", 0)
        if not (is_number and 0 <= float(weight) < inf):
            raise ValueError(
                f"The weight of {card} must be a finite number of 0 or more, not {weight!r:.60}."
            )
    return list(map(float, given))


def _sample_deck(view: View, random: Random, weights: Weights | None) -> list[int]:
    deck = [0] * 52
    my_first, their_first = (10, 0) if view.seat else (0, 10)
    deck[my_first : my_first + 10] = [card.id for card in view.deal.hand]
    deck[_UPCARD] = view.deal.upcard.id

    hidden = list(range(their_first, their_first + 10))  # places of the opponent's unseen cards
    top = _UPCARD + 1
    taken = 0  # a card that the opponent took from the pile has its place already
    for kind, mine, card in view.moves:
        if kind == "stock":
            if card:
                deck[top] = card.id
            else:
                hidden.append(top)
            top += 1
        elif card and not mine:
            if kind == "take":
                taken |= card.bit
            elif not taken & card.bit:
                deck[hidden.pop(random.randrange(len(hidden)))] = card.id

    unseen = [card.id for card in view.unseen]
    if weights is None:
        random.shuffle(unseen)
    else:
        held: list[int] = []
        stock: list[int] = []
        for card_id, chances in zip(unseen, holding_chances(view, weights), strict=True):
            (held if random.random() < chances[len(hidden) - len(held)] else stock).append(card_id)
        random.shuffle(held)
        random.shuffle(stock)
        unseen = held + stock
    for place, card_id in zip([*hidden, *range(top, 52)], unseen, strict=True):
        deck[place] = card_id
    return deck
