"""Seeded games between sample bots, as the engine has them."""

import random
from functools import cache
from pathlib import Path

from arena.packaging.spec import locate
from arena.sdk import Rules, View
from arena.sdk.engine import Game, decide
from arena.sdk.loading import load

EXPERT = str(Path(__file__).parents[2] / "sample_bots" / "expert" / "bot.py")


@cache
def maker(name):
    return load(*locate(name))


def play(number, rules=Rules(), names=("heuristic", "simple"), most_moves=None):  # noqa: B008
    game = Game(rules, lambda hand: random.Random(f"{number}/{hand}").sample(range(52), 52))
    bots, moves = [maker(name).new_bot(number) for name in names], 0
    while not game.result and moves != most_moves:
        game.play(*decide(bots[game.hand.turn], View.of(game.hand)))
        moves += 1
    return game
