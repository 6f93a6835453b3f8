"""The field's usual baseline: melds only, least deadwood, and a knock as soon as it is allowed."""

from arena.sdk import DECK, Bot, Card, View
from arena.sdk.engine import is_meld, least_deadwood


def partners(card: Card) -> list[int]:
    """Masks of the pairs of cards that make a meld with `card`."""
    near = [other for other in DECK if other.rank == card.rank or 0 < abs(other.id - card.id) < 3]
    pairs = {a.bit | b.bit for a in near for b in near if card not in (a, b)}
    return [pair for pair in pairs if is_meld(pair | card.bit)]


PARTNERS = {card: partners(card) for card in DECK}


class Simple(Bot):
    def __init__(self) -> None:
        self.hand_number = -1
        self.thrown_after: dict[Card | None, int] = {}

    def take_upcard(self, view: View) -> bool:
        missing = ~view.hand.mask
        return 0 in [pair & missing for pair in PARTNERS[view.upcard]]

    def discard(self, view: View) -> Card:
        if view.deal.number != self.hand_number:
            self.hand_number, self.thrown_after = view.deal.number, {}
        # Never the same (drawn, discarded) pair twice, or two such bots could swap cards for ever.
        drawn, held = view.drawn, view.hand.mask
        thrown = self.thrown_after.get(drawn, 0)
        cards = [card for card in view.legal_discards if not card.bit & thrown]
        cards = cards or list(view.legal_discards)
        left = [least_deadwood(held ^ card.bit) for card in cards]
        least = min(left)
        if left.count(least) == 1:
            card = cards[left.index(least)]
        else:
            card = self.random.choice([c for c, n in zip(cards, left, strict=True) if n == least])
        self.thrown_after[drawn] = thrown | card.bit
        return card
