"""Games for the tests to look at."""

from random import Random

from arena.sdk import Rules
from arena.sdk.engine import KNOCK, PASS, least_deadwood
from arena.training import SeededGame
from referee.gin.rules import PRESETS

RULES = {**PRESETS, "house": Rules(throw_back=True, knock_limit=30, target=50)}


def lively_move(hand, random):
    """Random enough to reach every kind of move, and good enough that hands are won."""
    moves = hand.legal_moves()
    if moves[0] >= PASS or random.random() < 0.2:
        return random.choice(moves)
    held = hand.cards[hand.turn]
    return min(moves, key=lambda move: (move < KNOCK, least_deadwood(held ^ 1 << move % KNOCK)))


def positions(rules, seed=0):
    """One game, yielded before each of its moves."""
    game, random = SeededGame(seed, rules), Random(seed)
    while not game.result:
        yield game
        game.step(lively_move(game.engine.hand, random))
