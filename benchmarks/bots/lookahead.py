"""A style that the luck adjustment was not fitted on: it plays for its next draw."""

from arena.sdk import Bot, Card, View
from arena.sdk.engine import least_deadwood


class Lookahead(Bot):
    def take_upcard(self, view: View) -> bool:
        """Also takes a low card that is in no meld, once it is near a knock."""
        held, upcard = view.hand.mask, view.upcard
        now = least_deadwood(held)
        after = min(least_deadwood(held ^ card.bit | upcard.bit) for card in view.hand)
        return least_deadwood(held | upcard.bit) <= now or (after <= 10 < now)

    def discard(self, view: View) -> Card:
        held = view.hand.mask
        ranked = sorted(view.legal_discards, key=lambda card: least_deadwood(held ^ card.bit))
        if view.legal_knocks:
            return ranked[0]
        unseen = [card.bit for card in view.unseen]

        def prospect(card: Card) -> float:
            kept = held ^ card.bit
            now = least_deadwood(kept)
            gains = [now - least_deadwood(kept | bit) for bit in unseen]
            return now - sum(gain for gain in gains if gain > 0) / 10

        return min(ranked[:3], key=prospect)

    def knock(self, view: View, discard: Card) -> bool:
        """The later in the hand, the less deadwood it knocks with."""
        return least_deadwood(view.hand.mask ^ discard.bit) <= view.stock_size // 3
