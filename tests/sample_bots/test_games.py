"""The sample bots in whole games."""

import pytest

from arena.sdk import Ending, Rules
from referee.gin.rules import PRESETS
from tests.sample_bots.table import STANDARD, play

NAMES = ["random", "simple", "heuristic", "expert", "champion"]
RULES = [
    *PRESETS.values(),
    Rules(oklahoma=True, ace_gin_only=True),
    Rules(layoffs=False),
    Rules(throw_back=True),
    Rules(knock_limit=0),
    Rules(knock_limit=100),
    Rules(max_turns=1),
    Rules(max_turns=9, max_hands=15),
    Rules(target=1, sheets=3),
    Rules(target=10_000, max_hands=3, gin_bonus=10_000, oklahoma=True),
]


@pytest.mark.parametrize("rules", RULES, ids=Rules.describe)
@pytest.mark.parametrize("name", NAMES)
def test_every_move_is_legal(name, rules):
    for seed, names in enumerate([(name, "heuristic"), ("random", name)]):
        assert play(names, rules, seed).result.ending in (Ending.TARGET, Ending.STALLED)


@pytest.mark.parametrize("name", NAMES)
def test_a_seed_gives_the_same_game_again(name):
    first, second = ([hand.moves for hand in play((name, name), STANDARD, 5).hands] for _ in "12")
    assert first == second


def test_expert_is_not_thrown_by_a_lopsided_score():
    game = play(("expert", "random"), Rules(target=10_000, gin_bonus=4_000, oklahoma=True), 0)
    assert game.result.winner == 0


# Each floor is about two or more standard errors below the measured rate, and above an even match.
@pytest.mark.parametrize(
    ("name", "opponent", "games", "floor"),
    [
        ("simple", "random", 20, 18),
        ("heuristic", "simple", 200, 128),
        ("expert", "simple", 60, 42),
        ("expert", "gin_only", 60, 41),
        ("champion", "simple", 40, 28),
    ],
)
@pytest.mark.slow
def test_the_stronger_bot_wins(name, opponent, games, floor):
    wins = 0
    for seed in range(games):
        seat = seed % 2
        names = (opponent, name) if seat else (name, opponent)
        wins += play(names, STANDARD, seed).result.winner == seat
    assert wins >= floor
