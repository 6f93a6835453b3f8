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
    """A view holds everything that one seat can see when it has to decide.

    It is written from that seat's side, so "I" is the bot, and a pair is (mine, my opponent's). It
    does not change as the game goes on.
    """

    rules: Rules
    """The game is played under these rules."""
    seat: int
    """I sit in this seat, 0 or 1, for the whole game. Seat 1 deals the first hand."""
    phase: Phase
    """The phase says which kind of decision I have to make."""
    hand: CardSet
    """I hold these cards. There are ten, or eleven while I discard."""
    upcard: Card
    """This card is on offer this turn. While I discard, it is in `hand` if I took it."""
    stock_size: int
    """The stock has this many cards. The hand is void if a discard leaves only two there."""
    legal_discards: CardSet
    """I may discard any of these cards. The set is empty unless I have to discard."""
    legal_knocks: CardSet
    """I may knock with any of these discards."""
    time_left: float
    """This many seconds are left in my bank for this game.

    Each decision also has some free time, which is used first.
    """
    events: tuple[Event, ...]
    """These are the events of this hand so far: the deal, and then every move."""

    @staticmethod
    def of(hand: Hand, time_left: float = inf) -> View:
        """Return what the seat whose turn it is can see of a hand in the engine."""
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
        """This is the event that began this hand."""
        return cast("Dealt", self.events[0])

    @property
    def moves(self) -> tuple[Moved, ...]:
        """These are both players' moves in this hand so far, in order."""
        return cast("tuple[Moved, ...]", self.events[1:])

    @property
    def dealer(self) -> bool:
        """This says whether I dealt this hand."""
        return self.deal.dealer

    @property
    def knock_limit(self) -> int:
        """This is the most deadwood with which a player may knock in this hand."""
        return self.deal.knock_limit

    @property
    def scores(self) -> tuple[int, int]:
        """These are my score and my opponent's, as they were when this hand was dealt.

        Each is summed over the score sheets. `deal.sheets` has the sheets one by one.
        """
        sheets = self.deal.sheets
        return sum(mine for mine, _ in sheets), sum(theirs for _, theirs in sheets)

    @property
    def drawn(self) -> Card | None:
        """This is the card that I have just drawn or taken, or None unless I have to discard."""
        return cast("Moved", self.events[-1]).card if self.legal_discards.mask else None

    @cached_property
    def discards(self) -> tuple[Card, ...]:
        """These are the cards in the discard pile, with the top card last."""
        pile = [self.deal.upcard]
        for kind, _, card in self.moves:
            if kind == "take":
                pile.pop()
            elif kind == "discard" and card:
                pile.append(card)
        return tuple(pile)

    @cached_property
    def opponent_known(self) -> CardSet:
        """These are the cards that my opponent took from the pile and still holds."""
        known = 0
        for kind, mine, card in self.moves:
            if card and not mine:
                known = known | card.bit if kind == "take" else known & ~card.bit
        return CardSet.from_mask(known)

    @cached_property
    def unseen(self) -> CardSet:
        """These are the cards that are either in the stock or hidden in my opponent's hand."""
        seen = self.hand.mask | mask_of(self.discards) | self.opponent_known.mask
        return CardSet.from_mask(ALL_CARDS ^ seen)
