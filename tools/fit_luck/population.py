"""The games that the networks are fitted on, and the policy models that they give."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np

from arena.analysis.lookahead import Floats
from arena.analysis.models import Model
from arena.analysis.policy_model import PolicyModel
from arena.analysis.trajectory import Steps, recorded_trajectory
from arena.replays.records import contract
from arena.workbench import play
from referee.gin.rules import Rules
from referee.seats import seat_of

Match: TypeAlias = list[Steps]
"""Its games, in all of which the first bot is called seat 0."""

BOTS = Path(__file__).parents[1] / "bots"
REGULARS = ("simple", "heuristic", str(BOTS / "gin_only.py"))
STRONG = (  # the bots, the rules, and the share of the games
    ("champion", "expert", "standard", 0.55),
    ("expert", "heuristic", "standard", 0.22),
    ("champion", "heuristic", "standard", 0.08),
    ("champion", "expert", "oklahoma", 0.1),
    ("champion", "expert", "classic", 0.05),
)
PLAIN_GAMES = 12  # in a match
KNOWN_GAMES = 45  # after which a policy model learns no more


def strong_matches(games: int) -> list[Match]:
    return [
        _match(first, second, rules, 2 * int(games * share / 2 + 1))
        for first, second, rules, share in STRONG
    ]


def plain_matches(matches: int) -> list[Match]:
    """Most of these bots' styles are drawn by lot."""
    lot = random.Random(0)

    def bot() -> str:
        varied = f"{BOTS / 'varied.py'}:style={lot.getrandbits(32)}"
        return lot.choice(REGULARS) if lot.random() < 0.3 else varied

    return [_match(bot(), bot(), "standard", PLAIN_GAMES) for _ in range(matches)]


def policies(model: Model, matches: Sequence[Match]) -> Floats:
    """A row for each bot in each match."""
    found = []
    for number, games in enumerate(matches):
        # `compare` soon knows its bots, but a replay has only itself to go by.
        known = number // 6 % 3 if number % 6 == 0 else KNOWN_GAMES
        for seat in (0, 1):
            policy = PolicyModel(model.usual_policy)
            for steps in games[:known]:
                policy.learn(steps, seat, model.critic)
            found.append(policy.numbers)
    return np.array(found)


def _match(first: str, second: str, preset: str, games: int) -> Match:
    seed, rules = f"fit_luck {Path(first).name} {Path(second).name} {preset}", Rules.preset(preset)
    result = play(first, second, games=games, seed=seed, rules=rules, jobs=1, progress=False)
    return [
        recorded_trajectory(rules, record, swapped=seat_of(0, record.number) == 1).steps
        for _, record in map(contract, result.replays)
    ]
