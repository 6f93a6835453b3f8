"""The public calls."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from arena.champion import Memory, best_moves, card_chances, move_values, opponent_hands
from arena.kernel import least_deadwood
from arena.sdk import CardSet, Phase
from arena.sdk.engine import Hand
from arena.training import SeededGame
from referee.gin.scores import Sheet
from tests.champion.test_counting import last_turns, possible_hands
from tests.training.games import RULES, positions

VIEWS = [game.view() for rules in RULES.values() for game in islice(positions(rules), 0, 120, 2)]
LATE = [view for seed in range(4) for view in last_turns(RULES["standard"], [Sheet()], seed)]


def test_a_view_gets_the_same_answer_alone_as_among_others_with_other_rules():
    views = VIEWS + LATE
    moves, values = best_moves(views), move_values(views)
    for place in range(0, len(views), 7):
        assert best_moves([views[place]]) == moves[place]
        np.testing.assert_allclose(move_values([views[place]])[0], values[place], atol=1e-8)


def test_each_guessed_hand_fits_the_view_and_together_they_fit_the_reading():
    hands, weights = opponent_hands(VIEWS, samples=300)
    assert (np.bitwise_count(hands) == 10).all() and weights.sum(axis=1) == pytest.approx(1)
    for view, own in zip(VIEWS, hands, strict=True):
        assert (own & ~np.uint64(view.unseen.mask) == view.opponent_known.mask).all()
    held = np.einsum("vs,vsc->vc", weights, hands[..., None] >> np.arange(52, dtype=np.uint64) & 1)
    assert abs(held - card_chances(VIEWS)).mean() < 0.015
    assert (opponent_hands(VIEWS[:1], samples=300, seed=1).hands != hands[:1]).any()


def test_a_few_guesses_do_not_lose_the_chance_of_rare_strong_hands():
    few, many = (opponent_hands(VIEWS, samples=size) for size in (24, 500))
    strong = [(weights * (least_deadwood(hands) <= 10)).sum() for hands, weights in (few, many)]
    assert strong[0] > 0.72 * strong[1]


def test_ruling_out_options_by_one_network_seldom_changes_a_move(monkeypatch):
    moves = best_moves(VIEWS)
    monkeypatch.setattr("arena.champion.values._FAR_BEHIND", 1000)
    assert np.mean(best_moves(VIEWS) == moves) > 0.98


def test_late_in_a_hand_every_possible_hand_is_given_once():
    for view, hands, weights in zip(LATE, *opponent_hands(LATE, samples=300), strict=True):
        assert sorted(hands[weights > 0].tolist()) == sorted(possible_hands(view))


def test_no_views_get_no_answers():
    assert best_moves([]).shape == (0,) and move_values([]).shape == (0, 107, 4)


def test_bad_arguments_are_explained():
    view = SeededGame(seed=0).view()
    hand = Hand(view.rules.changed({"max_turns": 1}), list(range(52)), dealer=1)
    while not hand.showdown:
        hand.play(hand.legal_moves()[0])
    no_card = CardSet.from_mask(view.hand.mask | 1 << 63)
    for wrong, message in [
        (lambda: best_moves([view], []), "a memory for each of 1 views"),
        (lambda: best_moves([replace(view, phase=Phase.OVER)]), "is over"),
        (lambda: opponent_hands([replace(view, hand=CardSet("AC"))]), "cannot arise"),
        (lambda: opponent_hands([replace(view, hand=no_card, stock_size=32)]), "cannot arise"),
        (lambda: opponent_hands([view], samples=0), "from 1 to"),
        (lambda: Memory().after(view.events), "from its deal to its showdown"),
        (lambda: Memory().after(hand.events[0] * 2), "from its deal to its showdown"),
    ]:
        with pytest.raises(ValueError, match=message):
            wrong()
    with pytest.raises(TypeError, match="a list of views"):
        move_values(view)
    with pytest.raises(TypeError, match="a list of memories"):
        move_values([view, view], Memory())
