"""The kernel against the same work in plain Python, and its steps against RLCard and OpenSpiel.

Everything runs on one core. The contenders take turns in short rounds, timed in CPU seconds.

Rollouts start from every decision of a few seeded hands. Both sides sample a world, try each legal
move in it, and play the hand out greedily, as the sample bot `simple` does.

Steps are uniformly random legal moves, and the time to choose them counts. Every step is observed,
and a new episode starts after each hand.
"""

import statistics
import time
from collections.abc import Iterator
from itertools import count, cycle
from random import Random

import numpy as np
import pyspiel

from arena.sdk import Phase, View
from arena.sdk.engine import KNOCK, PASS, STOCK, TAKE, Hand, best_discards, makes_meld
from arena.training import Batch, SeededGame, encode, rollouts, sample_hand
from benchmarks.training import rlcard_steps

ROUNDS = 7
ROUND_SECONDS = 0.3
ROWS = 4096

# A contender does a little work at a time, and yields how many rollouts or steps that was.
Work = Iterator[int]


def greedy_move(hand: Hand) -> int:
    held = hand.cards[hand.turn]
    if hand.phase is not Phase.DISCARD:
        if makes_meld(held, hand.upcard):
            return TAKE
        return STOCK if hand.phase is Phase.DRAW else PASS
    card = best_discards(held, hand.legal_discards).bit_length() - 1
    return KNOCK + card if hand.legal_knocks >> card & 1 else card


def decisions(hands: int = 10) -> list[View]:
    views = []
    for seed in range(hands):
        hand = SeededGame(seed).engine.hand
        while not hand.showdown:
            views.append(View.of(hand))
            hand.play(greedy_move(hand))
    Random(0).shuffle(views)
    return views


def python_rollouts(views: list[View]) -> Work:
    random = Random(0)
    for view in cycle(views):
        world = sample_hand(view, random)
        moves = world.legal_moves()
        for move in moves:
            hand = world.copy()
            hand.play(move)
            while not hand.showdown:
                hand.play(greedy_move(hand))
        yield len(moves)


def kernel_rollouts(views: list[View], policy: str) -> Work:
    for seed, view in enumerate(cycle(views)):
        yield 1000 * len(rollouts(view, samples=1000, seed=seed, policy=policy))


def seeded_game_steps() -> Work:
    random = Random(0)
    for seed in count():
        game, steps, showdown = SeededGame(seed), 0, None
        while not showdown:
            encode(game.view())
            showdown = game.step(random.choice(game.legal_moves()))
            steps += 1
        yield steps


def batch_steps(rows: int) -> Work:
    batch, random = Batch(rows, seed=0, episode="hand"), np.random.default_rng(0)
    while True:
        _, masks = batch.observe()
        legal = np.flatnonzero(masks)
        starts = np.searchsorted(legal, np.arange(rows + 1) * masks.shape[1])
        batch.step(legal[random.integers(starts[:-1], starts[1:])] % masks.shape[1])
        yield rows


def openspiel_steps() -> Work:
    """Its deals and draws from the stock are chance moves, which are timed but not counted."""
    game, random = pyspiel.load_game("gin_rummy"), Random(0)
    while True:
        state, steps = game.new_initial_state(), 0
        while not state.is_terminal():
            if not state.is_chance_node():
                state.observation_tensor()
                steps += 1
            state.apply_action(random.choice(state.legal_actions()))
        yield steps


def rlcard_work() -> Work:
    for _ in zip(*[rlcard_steps(Random(0))] * 50, strict=True):
        yield 50


def rate(work: Work) -> float:
    began, done = time.process_time(), 0
    while (spent := time.process_time() - began) < ROUND_SECONDS:
        done += next(work)
    return done / spent


def race(unit: str, contenders: dict[str, Work], ratios: list[tuple[str, str, str]]) -> None:
    rounds = [{name: rate(work) for name, work in contenders.items()} for _ in range(ROUNDS)]
    print(f"\n{unit} for each CPU second, as medians of {ROUNDS} rounds")
    for name in contenders:
        print(f"  {name:<28}{statistics.median(rates[name] for rates in rounds):12,.0f}")
    for ours, theirs, target in ratios:
        each = [rates[ours] / rates[theirs] for rates in rounds]
        spread = f"{statistics.median(each):.0f}× ({min(each):.0f} to {max(each):.0f})"
        print(f"  {ours} against {theirs}: {spread}{target}")


def main() -> None:
    views = decisions()
    race(
        "Rollouts",
        {
            "rollouts": kernel_rollouts(views, "simple"),
            "rollouts with heuristic": kernel_rollouts(views, "heuristic"),
            "the Python loop": python_rollouts(views),
        },
        [("rollouts", "the Python loop", "; the target is 50×")],
    )
    race(
        "Steps",
        {
            "Batch": batch_steps(ROWS),
            "Batch of 256 rows": batch_steps(256),
            "SeededGame with encode": seeded_game_steps(),
            "RLCard": rlcard_work(),
            "OpenSpiel": openspiel_steps(),
        },
        [
            ("Batch", "SeededGame with encode", f" with {ROWS} rows; the target is 15×"),
            ("Batch", "RLCard", ""),
            ("Batch", "OpenSpiel", ""),
        ],
    )


if __name__ == "__main__":
    main()
