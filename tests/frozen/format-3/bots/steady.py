"""A bot as format 3 knew them, whose moves depend on nothing but its cards."""

from arena.sdk import Bot, deadwood


class Steady(Bot):
    least_gain = 0

    def take_upcard(self, view):
        return deadwood(view.hand) - deadwood(view.hand + view.upcard) > self.least_gain

    def discard(self, view):
        return min(view.legal_discards, key=lambda card: (deadwood(view.hand - card), card.id))
