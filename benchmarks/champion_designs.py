"""Other ways to build champion, each against the shipped one on mirrored deals."""

import argparse
from time import process_time

import numpy as np

from arena.sdk import DECK, Bot, Card, Phase, View
from arena.sdk.engine import KNOCK, STOCK, TAKE
from arena.training import rollouts
from arena.workbench import compare
from sample_bots.champion import bot as champion

SAMPLES = 200


class OneNetwork(champion.Champion):
    """It asks only the value network that was trained for longest."""

    def setup(self) -> None:
        super().setup()
        self.valuers = [layer[:1] for layer in self.valuers]


class EveryDraw(champion.Champion):
    """It values a draw from the stock by trying every card that could come."""

    def best_move(self, view: View) -> int:
        seen = champion.knowledge_of(view, self.habits)
        if view.phase != Phase.DRAW or len(champion.options(seen).row) == 1:
            return super().best_move(view)
        odds = champion.Reading(self.reader, seen).drawing[0]
        cards = np.flatnonzero(odds)
        drawn = seen.only(np.zeros_like(cards))
        hands = drawn.hand | champion.BITS[cards]
        drawn = drawn._replace(
            hand=hands, discardable=hands, offered=hands * 0, stock=drawn.stock - 1
        )
        return TAKE if self.best(seen)[0] > odds[cards] @ self.best(drawn) else STOCK

    def best(self, seen: champion.Knowledge) -> champion.Array:
        """For each row, the chance of winning after its best discard or knock."""
        choices = champion.options(seen)
        inputs = champion.describe(champion.Reading(self.reader, seen), choices)
        chances = champion.result_chances(champion.value_layers(self.valuers, inputs)[-1])
        values = chances.mean(axis=0) @ seen.worth()[0]
        allowed = np.column_stack([choices.discard >= 0, champion.may_knock(seen, choices)[0]])
        best = np.zeros(len(seen.hand))
        np.maximum.at(best, choices.row, (values * allowed).max(axis=1))
        return best


class Rollouts(Bot):
    """It has no network, and makes the move whose play-outs score best."""

    def best_move(self, view: View) -> int:
        values = rollouts(view, SAMPLES, seed=self.random.getrandbits(32))
        return max(values, key=values.__getitem__)

    def take_upcard(self, view: View) -> bool:
        return self.best_move(view) == TAKE

    def discard(self, view: View) -> Card:
        self.move = self.best_move(view)
        return DECK[self.move % KNOCK]

    def knock(self, view: View, discard: Card) -> bool:
        return self.move >= KNOCK


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=400, help="for each design")
    games = parser.parse_args().games
    for design in (Rollouts, OneNetwork, EveryDraw):
        began = process_time()
        found = compare(design, "champion", games=games, seed="designs", jobs=1, progress=False)
        low, high = found.interval
        print(
            f"{design.__name__} against champion: {found.elo:+.0f} Elo ({low:+.0f} to {high:+.0f}),"
            f" {(process_time() - began) / games:.2f} CPU seconds a game",
            flush=True,
        )


if __name__ == "__main__":
    main()
