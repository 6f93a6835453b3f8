"""Plays any legal move, but knocks whenever a discard allows it."""

from arena.sdk import Bot, Card, View


class Random(Bot):
    def take_upcard(self, view: View) -> bool:
        return self.random.random() < 0.5

    def discard(self, view: View) -> Card:
        return self.random.choice(view.legal_knocks or view.legal_discards)
