"""What a bot may know when it decides."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import cast

from referee.gin.cards import ALL_CARDS, DECK, Card, CardSet, mask_of
from referee.gin.events import Dealt, Event, Moved
from referee.gin.hand import Hand, Phase
from referee.gin.rules import Rules


@dataclass
class View:
    """A snapshot from one seat. Pairs are (mine, my opponent's)."""

    rules: Rules
    seat: int
    phase: Phase
    hand: CardSet
    upcard: Card
    """The card on offer this turn. While discarding, it is in `hand` if I took it."""
    stock_size: int
    legal_discards: CardSet
    legal_knocks: CardSet
    """The discards that I may knock with."""
    time_left: float
    """Seconds in this game's bank; each decision has some free time on top."""
    events: tuple[Event, ...]
    """This hand so far: the deal, then every move."""

    @staticmethod
    def of(hand: Hand, time_left: float = inf) -> View:
        """What the seat in turn sees of a hand played with the engine."""
        as_set = CardSet.from_mask
        return View(
            hand.rules,
            hand.turn,
            hand.phase,
            as_set(hand.cards[hand.turn]),
            DECK[hand.upcard],
            len(hand.stock),
            as_set(hand.legal_discards),
            as_set(hand.legal_knocks),
            time_left,
            tuple(hand.events[hand.turn]),
        )

    @property
    def deal(self) -> Dealt:
        return cast("Dealt", self.events[0])

    @property
    def moves(self) -> tuple[Moved, ...]:
        return cast("tuple[Moved, ...]", self.events[1:])

    @property
    def dealer(self) -> bool:
        """Whether I dealt this hand."""
        return self.deal.dealer

    @property
    def knock_limit(self) -> int:
        return self.deal.knock_limit

    @property
    def scores(self) -> tuple[int, int]:
        """Summed over the score sheets; `deal.sheets` has each one."""
        sheets = self.deal.sheets
        return sum(mine for mine, _ in sheets), sum(theirs for _, theirs in sheets)

    @property
    def drawn(self) -> Card | None:
        """While discarding, the card that I just drew or took."""
        return cast("Moved", self.events[-1]).card if self.legal_discards.mask else None

    @cached_property
    def discards(self) -> tuple[Card, ...]:
        """The discard pile, top last."""
        pile = [self.deal.upcard]
        for kind, _, card in self.moves:
            if kind == "take":
                pile.pop()
            elif kind == "discard" and card:
                pile.append(card)
        return tuple(pile)

    @cached_property
    def opponent_known(self) -> CardSet:
        """The cards that my opponent took from the pile and still holds."""
        known = 0
        for kind, mine, card in self.moves:
            if card and not mine:
                known = known | card.bit if kind == "take" else known & ~card.bit
        return CardSet.from_mask(known)

    @cached_property
    def unseen(self) -> CardSet:
        """The cards that are either in the stock or hidden in my opponent's hand."""
        seen = self.hand.mask | mask_of(self.discards) | self.opponent_known.mask
        return CardSet.from_mask(ALL_CARDS ^ seen)
