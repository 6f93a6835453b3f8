"""A sound player that is slow but uses little CPU, so that a fault finds its games open."""

import time

from arena.sdk import Bot, Card, View, deadwood


class Unhurried(Bot):
    def take_upcard(self, view: View) -> bool:
        return False

    def discard(self, view: View) -> Card:
        time.sleep(0.01)
        return min(view.legal_discards, key=lambda card: (deadwood(view.hand - card), -card.id))
