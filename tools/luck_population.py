"""The policy models that the luck adjustment's network is fitted on."""

import random
from pathlib import Path

import numpy as np

from arena.analysis.lookahead import Floats
from arena.analysis.policy_model import STYLES, TRAITS, PolicyModel
from arena.analysis.trajectory import Steps, played_trajectory
from arena.training import Opponent, SeededGame
from arena.workbench import load_bot

BOTS = Path(__file__).parent / "bots"
REGULARS = ("simple", "heuristic", "expert", str(BOTS / "gin_only.py"))
GAMES = 20  # in a match


def population(matches: int) -> tuple[Floats, Floats]:
    """The usual policy, and a row for each bot in each match. Most styles are drawn by lot."""
    played = [_play_match(number) for number in range(matches)]
    usual = PolicyModel(np.zeros(TRAITS + STYLES, np.float32))
    pooled = np.concatenate([games[0] for games in played])
    usual.fit(pooled[pooled["move"] >= 0], rounds=12)
    policies = []
    for number, games in enumerate(played):
        # `compare` soon knows its bots, but a replay has only itself to go by.
        known = number // 8 % 3 if number % 8 == 0 else GAMES
        for seat in (0, 1):
            policy = PolicyModel(usual.numbers)
            for steps in games[:known]:
                policy.learn(steps, seat)
            policies.append(policy.numbers)
    return usual.numbers, np.array(policies)


def _play_match(number: int) -> list[Steps]:
    lot = random.Random(number)

    def drawn_by_lot() -> Opponent:
        if lot.random() < 0.35:
            return load_bot(lot.choice(REGULARS))
        return load_bot(BOTS / "varied.py", style=lot.getrandbits(32))

    bots, games = [drawn_by_lot(), drawn_by_lot()], []
    for _ in range(GAMES):
        game = SeededGame(seed=lot.getrandbits(64))
        while not game.result:
            bots[game.seat].step(game)
        games.append(played_trajectory(game.engine).steps)
    return games
