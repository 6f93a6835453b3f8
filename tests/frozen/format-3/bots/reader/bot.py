"""A bot as format 3 knew them: it asks `arena.champion`, and reads a file of its own."""

from pathlib import Path

from arena.champion import best_moves
from arena.sdk import DECK, Bot, deadwood
from arena.sdk.engine import KNOCK


class Reader(Bot):
    caution = 0

    def setup(self):
        self.least_gain = int(Path(__file__).with_name("gain.txt").read_text())

    def take_upcard(self, view):
        gain = deadwood(view.hand) - deadwood(view.hand + view.upcard)
        return gain > self.least_gain + self.caution

    def discard(self, view):
        if view.stock_size > 29:
            print("it asks champion")
        return DECK[int(best_moves([view])[0]) % KNOCK]
