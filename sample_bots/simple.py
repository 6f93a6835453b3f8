"""The field's usual baseline: melds only, least deadwood, and a knock as soon as it is allowed."""

from arena.sdk import DECK, Bot, Card, View
from arena.sdk.engine import best_discards, cards_in, makes_meld


class Simple(Bot):
    def __init__(self) -> None:
        self.hand_number = -1
        self.thrown_after: dict[Card | None, int] = {}

    def take_upcard(self, view: View) -> bool:
        return makes_meld(view.hand.mask, view.upcard.id)

    def discard(self, view: View) -> Card:
        if view.deal.number != self.hand_number:
            self.hand_number, self.thrown_after = view.deal.number, {}
        # Never the same (drawn, discarded) pair twice, or two such bots could swap cards for ever.
        drawn, legal = view.drawn, view.legal_discards.mask
        thrown = self.thrown_after.get(drawn, 0)
        best = best_discards(view.hand.mask, legal & ~thrown or legal)
        tied = best.bit_count() > 1
        card = self.random.choice(cards_in(best)) if tied else DECK[best.bit_length() - 1]
        self.thrown_after[drawn] = thrown | card.bit
        return card
