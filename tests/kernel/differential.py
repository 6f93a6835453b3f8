"""Plays the same games in the kernel and in the Python engine, and compares all that they show.

`python -m tests.kernel.differential HANDS [SEED]` plays at least that many hands.
"""

import sys
import time
from collections import Counter
from itertools import cycle
from random import Random

import numpy as np

from arena.sdk import Outcome, Rules, View
from arena.sdk.engine import Game
from arena.training import Batch, Policy, pack_policies
from arena.training.encoding import HandEncoder
from referee.gin.rules import PRESETS

OUTCOMES = (None, *Outcome)
# None picks evenly among the legal moves. Its hands are long, so it plays few of the rows.
PLAYERS = (
    *["simple"] * 4,
    "heuristic",
    Policy(take_low=3, randomness=0.2),
    Policy(knock_deadwood=3, near_meld=1.5),
    "random",
    None,
)


def house_rules(random):
    """Limits are often small, so that games reach them."""
    either, points = (False, True), (0, 1, 25, random.randint(0, 10_000))
    return Rules(
        target=random.choice((1, 30, 100, random.randint(1, 300))),
        knock_limit=random.choice((0, 5, 10, 30, 100, random.randint(0, 100))),
        **{f"{name}_bonus": random.choice(points) for name in ("gin", "undercut", "game", "box")},
        shutout_bonus=random.choice(points),
        **{name: random.choice(either) for name in ("layoffs", "throw_back", "oklahoma")},
        ace_gin_only=random.choice(either),
        sheets=random.randint(1, 3),
        max_turns=random.choice((100, random.randint(1, 20), random.randint(1, 100))),
        max_void_hands=random.choice((1, 2, random.randint(1, 10))),
        max_hands=random.choice((200, 200, random.randint(1, 6))),
    )


class Mirror:
    """One row of a batch, in the Python engine. Only its decks come from the kernel."""

    def __init__(self, batch, row, seen):
        self.rules, self.one_hand, self.seen = batch.rules, batch.episode == "hand", seen
        self.state = batch.state[row]
        self.start()

    def start(self):
        self.game = Game(self.rules, self.deck)

    def deck(self, number):
        deck = self.state["deck"].tolist()
        assert sorted(deck) == list(range(52))
        self.encoders = HandEncoder(), HandEncoder()
        return deck

    def observe(self):
        hand = self.game.hand
        return *self.encoders[hand.turn].encode(View.of(hand)), hand.turn

    def play(self, move):
        """Returns seat 0's reward, or None if the episode goes on."""
        game, hand = self.game, self.game.hand
        game.play(move)
        if not (end := hand.showdown):
            return None
        expected = {
            "last_outcome": OUTCOMES.index(end.outcome),
            "last_knocker": -1 if end.knocker is None else end.knocker,
            "last_winner": -1 if end.winner is None else end.winner,
            "last_points": [end.points * (end.winner == seat) for seat in (0, 1)],
            "last_hands": hand.cards,
            "last_deadwood": [spread.deadwood for spread in end.spreads],
            "last_scores": list(game.scores),
        }
        if not (self.one_hand or game.result):
            unused = [[0, 0]] * (3 - self.rules.sheets)
            expected |= {
                "scores": [list(sheet.points) for sheet in game.sheets] + unused,
                "hands_won": [list(sheet.hands_won) for sheet in game.sheets] + unused,
                "hand_number": len(game.hands) - 1,
                "void_streak": game.void_streak,
            }
        found = {name: self.state[name].tolist() for name in expected}
        assert found == expected, (found, expected, self.rules)
        self.seen.update(["hands", end.outcome.value])
        self.seen["lay-offs"] += any(spread.layoffs for spread in end.spreads)
        if not (self.one_hand or game.result):
            return None
        winner, pay = (end.winner, end.points) if self.one_hand else (game.result.winner, 1)
        if not self.one_hand:
            self.seen["drawn" if winner is None else game.result.ending.value] += 1
        self.start()
        return 0 if winner is None else -pay if winner else pay


def compare_batch(rules, episode, rows, steps, seed, seen):
    batch, random = Batch(rows, seed, rules, episode), np.random.default_rng(seed)
    mirrors = [Mirror(batch, row, seen) for row in range(rows)]
    players = random.integers(len(PLAYERS), size=(rows, 2))
    players[::2, 1] = players[::2, 0]
    policies = pack_policies([player or "random" for player in PLAYERS])
    for step in range(steps):
        expected = [np.array(part) for part in zip(*map(Mirror.observe, mirrors), strict=True)]
        for found, wanted in zip((*batch.observe(), batch.seats), expected, strict=True):
            assert found.tobytes() == wanted.tobytes(), (np.argwhere(found != wanted), rules, step)
        _, masks, seats = expected
        movers = players[np.arange(rows), seats]
        moves = batch.policy_moves(policies[movers])
        uniform = movers == PLAYERS.index(None)
        moves[uniform] = ((1 + random.random(masks[uniform].shape)) * masks[uniform]).argmax(1)
        rewards, done = batch.step(moves)
        pay = list(map(Mirror.play, mirrors, moves.tolist()))
        assert done.tolist() == [won is not None for won in pay], (rules, step)
        assert rewards.tolist() == [[won or 0, -(won or 0)] for won in pay], (rules, step)
    seen["moves"] += rows * steps


def compare(hands, seed=0, rows=32, steps=1000):
    """Each preset's batch is followed by six short ones under house rules. Returns counts."""
    random, seen, presets = Random(seed), Counter(), cycle(PRESETS)
    while seen["hands"] < hands:
        name = "house rules" if seen["batches"] % 7 else next(presets)
        rules = PRESETS.get(name) or house_rules(random)
        episode = "hand" if seen["batches"] % 5 == 4 else "game"
        length = steps if name in PRESETS else steps // 4
        compare_batch(rules, episode, rows, length, random.getrandbits(32), seen)
        seen.update(["batches", name])
    return seen


def quick_share():
    return compare(2000, rows=8, steps=400)


if __name__ == "__main__":
    counts = compare(*map(int, sys.argv[1:3]))
    print(", ".join(f"{name}: {count:,}" for name, count in sorted(counts.items())))
    print(f"The kernel agreed with the engine throughout ({time.process_time():.0f} CPU seconds).")
