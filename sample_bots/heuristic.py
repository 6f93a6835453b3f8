"""Weighs near-melds and what the opponent has shown, and knocks only while the hand is young."""

from itertools import combinations

from arena.sdk import DECK, Bot, Card, View, melds
from arena.sdk.engine import is_meld, least_deadwood


def partners(card: Card) -> list[int]:
    """The pairs that make a meld with `card`. They are masks, a bit for each card, for speed."""
    near = [other for other in DECK if other.rank == card.rank or abs(other.id - card.id) < 3]
    pairs = [a.bit | b.bit for a, b in combinations(near, 2) if card not in (a, b)]
    return [pair for pair in pairs if is_meld(pair | card.bit)]


PARTNERS = {card: partners(card) for card in DECK}


class Heuristic(Bot):
    near_meld = 2.0  # what each card that would complete a meld is worth, in points of deadwood
    danger = 2.0  # the cost of each meld that a discard may give the opponent
    knock_until = 26  # with fewer cards in the stock, wait for gin or an undercut

    def take_upcard(self, view: View) -> bool:
        """Only if it lowers my deadwood even before I discard, so it must be part of a meld."""
        held = view.hand.mask
        return least_deadwood(held | view.upcard.bit) <= least_deadwood(held)

    def discard(self, view: View) -> Card:
        held = view.hand.mask
        if view.legal_knocks:
            return min(view.legal_knocks, key=lambda card: least_deadwood(held ^ card.bit))

        loose = view.hand
        for meld in melds(view.hand):
            loose -= meld
        mine, unseen, theirs = loose.mask, view.unseen.mask, view.opponent_known.mask

        def worth_keeping(card: Card) -> float:
            worth = float(-card.value)
            for pair in PARTNERS[card]:
                if pair & mine and pair & unseen:
                    worth += self.near_meld
                elif pair & theirs and not pair & ~(theirs | unseen):
                    worth += self.danger
            return worth

        return min(loose & view.legal_discards or view.legal_discards, key=worth_keeping)

    def knock(self, view: View, discard: Card) -> bool:
        is_gin = least_deadwood(view.hand.mask ^ discard.bit) == 0
        return is_gin or view.stock_size >= self.knock_until
