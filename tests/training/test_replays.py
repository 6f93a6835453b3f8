import json
from pathlib import Path
from random import Random

import pytest

from arena.errors import ArenaError
from arena.replays.format import describe_hand, new_game
from arena.sdk import Ending, Rules, View
from arena.sdk.engine import commitment
from arena.training.replays import read_examples
from tests.training.games import lively_move


def recorded(timeout_after=None):
    """A replay, and each of its decisions as (view, move, the hand that it was made in)."""
    secret, random, made = bytes(32), Random(0), []
    game = new_game(Rules(), secret, [bytes(16)] * 2)
    while not game.result:
        made.append((View.of(game.hand), lively_move(game.hand, random), game.hand))
        game.play(made[-1][1])
        if len(made) == timeout_after:
            game.forfeit(0, Ending.TIMEOUT)
    replay = {
        "format": 1,
        "id": "m-0",
        "players": [{"name": "ann", "version": 1}, {"name": "bob", "version": 1}],
        "rules": {},
        "commitment": commitment(secret).hex(),
        "secret": secret.hex(),
        "nonces": ["00" * 16] * 2,
        "hands": list(map(describe_hand, game.hands)),
        **game.result._asdict(),
    }
    return replay, made


@pytest.fixture
def saved(tmp_path):
    def save(*replays):
        path = Path(tmp_path, "games.jsonl")
        path.write_text("\n".join(map(json.dumps, replays)))
        return str(path)

    return save


def test_each_decision_comes_with_the_movers_outcome(saved):
    replay, made = recorded()
    expected = []
    for view, move, hand in made:
        told = hand.events[view.seat][-1]
        points = told.points if told.won else -told.points
        expected.append((view, move, (points, view.seat == replay["winner"], Ending.TARGET)))
    assert list(read_examples(saved(replay))) == expected
    assert list(read_examples(saved(replay), bot="bob")) == [e for e in expected if e[0].seat]


def test_a_forfeit_is_marked_and_a_walkover_has_no_decisions(saved):
    forfeit, _ = recorded(timeout_after=5)
    walkover = forfeit | {"ending": "walkover", "hands": [], "secret": None}
    outcomes = [(v.seat, outcome) for v, _, outcome in read_examples(saved(walkover, forfeit))]
    assert len(outcomes) == 5
    assert set(outcomes) == {(0, (0, False, Ending.TIMEOUT)), (1, (0, True, Ending.TIMEOUT))}


def test_a_wrong_replay_teaches_nothing(saved):
    replay, _ = recorded()
    replay["hands"][-1]["points"] += 1
    with pytest.raises(ArenaError, match="points"):
        next(read_examples(saved(replay)))


def test_a_misspelt_bot_is_reported(saved):
    with pytest.raises(ArenaError, match="no game of a bot named 'anne'"):
        list(read_examples(saved(recorded()[0]), bot="anne"))
