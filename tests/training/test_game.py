from random import Random

import numpy as np
import pytest

from arena.sdk.engine import PASS, STOCK, TAKE, IllegalMove
from arena.training import SeededGame
from tests.training.games import lively_move


def play_out(game, number=int):
    random, showdowns = Random(0), []
    while not game.result:
        if showdown := game.step(number(lively_move(game.engine.hand, random))):
            showdowns.append(showdown)
    return showdowns


def test_a_seed_fixes_every_deal():
    assert play_out(SeededGame(1)) == play_out(SeededGame(1)) != play_out(SeededGame(2))


def test_step_returns_each_showdown_once():
    game = SeededGame(1)
    showdowns = play_out(game)
    assert showdowns == [hand.showdown for hand in game.engine.hands]
    won = tuple(sum(s.points for s in showdowns if s.winner == seat) for seat in (0, 1))
    assert game.result.scores == won


def test_a_clone_is_independent_and_has_the_same_future():
    game = SeededGame(3, "hollywood")
    game.step(TAKE)
    before, future = game.view(), play_out(game.clone())
    assert (game.view(), game.result) == (before, None)
    assert play_out(game) == future


def test_numpy_integers_serve_as_seeds_and_moves():
    assert play_out(SeededGame(np.int64(1)), np.int8) == play_out(SeededGame(1))


@pytest.mark.parametrize("move", [STOCK, 0, -1, 107])
def test_an_illegal_move_changes_nothing(move):
    game = SeededGame(1)
    with pytest.raises(IllegalMove):
        game.step(move)
    assert game.view() == SeededGame(1).view()


def test_a_finished_game_has_no_moves_and_no_view():
    game = SeededGame(1)
    play_out(game)
    assert game.legal_moves() == []
    with pytest.raises(IllegalMove, match="over"):
        game.step(PASS)
    with pytest.raises(ValueError, match="over"):
        game.view()
