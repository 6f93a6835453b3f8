"""Every position of one hand, worked out so that the browser needs no rules. Pairs are by seat."""

from functools import cache
from operator import attrgetter
from typing import NamedTuple, NotRequired, TypedDict, cast

from referee.gin.cards import NAMES, CardSet, cards_in
from referee.gin.events import Dealt, Moved
from referee.gin.hand import Hand
from referee.gin.melding import best_melds, is_meld, value
from referee.gin.rules import Rules
from referee.gin.showdown import Showdown

_RANK = attrgetter("rank")


class Holding(TypedDict):
    """One seat's cards as they lie. `shown` are those that the other seat knows it to hold."""

    melds: list[str]
    loose: str
    deadwood: int
    shown: str
    layoffs: NotRequired[str]


class Printout(TypedDict):
    seat: int
    text: str


class Judged(TypedDict):
    """`mistake` explains one, and is empty for any other move."""

    kind: str
    best: str
    chance: float
    cost: float
    mistake: str


class Position(TypedDict):
    """The table after something happened. `held` points into the hand's holdings."""

    kind: str
    held: tuple[int, int]
    pile: str
    stock: int
    seat: NotRequired[int]
    card: NotRequired[str]
    private: NotRequired[bool]  # only `seat` saw `card`
    printed: NotRequired[list[Printout]]
    winning: NotRequired[float]  # seat 0's chance, in a game that has been analysed
    luck: NotRequired[float]
    judged: NotRequired[Judged]


class TracedHand(NamedTuple):
    """`deal` is as seat 0 heard it."""

    rules: Rules
    deal: Dealt
    showdown: Showdown | None
    holdings: list[Holding]
    positions: list[Position]


def trace(hand: Hand) -> TracedHand:
    """The deal, each move that the engine told the seats of, and the showdown if there was one."""
    cards = [sum(1 << card for card in hand.deck[start : start + 10]) for start in (0, 10)]
    shown = [0, 0]
    pile, stock = [NAMES[hand.deck[20]]], len(hand.deck[21:])
    # Each (cards, shown) is laid out once: a draw that is thrown straight back changes neither.
    numbers = {(cards[seat], 0): seat for seat in (0, 1)}
    held = [0, 1]

    def position(kind: str) -> Position:
        return {"kind": kind, "held": (held[0], held[1]), "pile": " ".join(pile), "stock": stock}

    positions = [position("deal")]
    for first, second in zip(*hand.events, strict=True):
        if not (isinstance(first, Moved) and isinstance(second, Moved)):
            continue
        seat, own, other = (0, first, second) if first.mine else (1, second, first)
        if card := own.card:
            cards[seat] ^= card.bit
            if own.kind == "stock":
                stock -= 1
            elif own.kind == "take":
                pile.pop()
                shown[seat] |= card.bit
            else:
                pile.append(NAMES[card.id])
                shown[seat] &= ~card.bit
            held[seat] = numbers.setdefault((cards[seat], shown[seat]), len(numbers))
        moved = position(own.kind)
        moved["seat"] = seat
        if card:
            moved["card"] = NAMES[card.id]
            if other.card is None:
                moved["private"] = True
        positions.append(moved)
    holdings = [holding(*state) for state in numbers]
    if hand.showdown:
        held = [len(holdings), len(holdings) + 1]
        holdings += [spread_holding(hand.showdown, seat) for seat in (0, 1)]
        positions.append(position("showdown"))
    deal = cast("Dealt", hand.events[0][0])
    return TracedHand(hand.rules, deal, hand.showdown, holdings, positions)


def holding(cards: int, shown: int) -> Holding:
    melds = best_melds(cards)
    loose = cards ^ sum(melds)
    return {
        "melds": [_meld_names(meld) for meld in melds],
        "loose": _by_rank(loose),
        "deadwood": value(loose),
        "shown": _by_rank(shown) if shown else "",
    }


def spread_holding(end: Showdown, seat: int) -> Holding:
    """A side of the showdown. The knocker's melds include the cards laid off on them."""
    spread = end.spreads[seat]
    melds = [meld.mask for meld in spread.melds]
    loose = spread.cards.mask ^ sum(melds) ^ spread.layoffs.mask
    return {
        "melds": [_meld_names(meld) for meld in _extended(melds, end.spreads[1 - seat].layoffs)],
        "loose": _by_rank(loose),
        "deadwood": spread.deadwood,
        "shown": str(spread.cards),
        "layoffs": str(spread.layoffs),
    }


def _extended(melds: list[int], layoffs: CardSet) -> list[int]:
    grown, waiting = melds[:], [card.bit for card in layoffs]
    # Runs choose first: a card that also fits a set may be the link that the next one needs.
    for index in sorted(range(len(melds)), key=lambda index: _is_set(melds[index])):
        while fit := next((bit for bit in waiting if is_meld(grown[index] | bit)), 0):
            grown[index] |= fit
            waiting.remove(fit)
    return grown


def _is_set(meld: int) -> bool:
    first, second, *_ = cards_in(meld)
    return first.rank == second.rank


@cache  # there are only 329 melds
def _meld_names(meld: int) -> str:
    return str(CardSet.from_mask(meld))


def _by_rank(cards: int) -> str:
    return " ".join([NAMES[card.id] for card in sorted(cards_in(cards), key=_RANK)])
