import numpy as np
import pytest

from arena import kernel
from arena.sdk import CardSet, Rules, engine
from referee.gin import showdown
from tests.kernel.other_calls import crowded_hands

TEN = CardSet("AC 2C 3C 4D 5D 6D 7H 8H 9H AS").mask


@pytest.mark.parametrize("size", [0, 3, 7, 10, 11])
def test_melds_are_the_referees_even_in_ties(size):
    hands, _ = crowded_hands(1500, size)
    melds = [[*engine.best_melds(hand), 0, 0, 0][:3] for hand in hands]
    assert kernel.best_melds(hands).tolist() == melds
    assert kernel.loose_cards(hands).tolist() == (hands - np.sum(melds, axis=1)).tolist()
    assert kernel.least_deadwood(hands).tolist() == list(map(engine.least_deadwood, hands))
    assert kernel.best_discards(hands).tolist() == list(map(engine.best_discards, hands, hands))


def test_runs_do_not_join_across_suits():
    clubs, diamonds = CardSet("JC QC KC").mask, CardSet("AD 2D 3D").mask
    assert kernel.best_melds(clubs | diamonds).tolist() == [clubs, diamonds, 0]


@pytest.mark.parametrize("rules", [Rules.preset("classic"), Rules(layoffs=False)])
def test_knocks_score_as_the_referee_scores_them(rules):
    knockers, defenders = crowded_hands(1500, 10)
    pairs = zip(knockers.tolist(), defenders.tolist(), strict=True)
    ends = [showdown.knock(rules, pair, 0, limit=100) for pair in pairs]
    expected = [-end.points if end.winner else end.points for end in ends]
    assert kernel.knock_points(knockers, defenders, rules).tolist() == expected
    assert {end.outcome for end in ends} == {"knock", "gin", "undercut"}


def test_results_have_the_shape_of_the_hands():
    hands = crowded_hands(24, 10)[0].reshape(4, 6)
    assert (kernel.least_deadwood(hands.T[::2]) == kernel.least_deadwood(hands).T[::2]).all()
    assert (kernel.least_deadwood(hands.astype(">u8")) == kernel.least_deadwood(hands)).all()
    assert kernel.best_melds(hands).shape == (4, 6, 3)
    assert kernel.least_deadwood(TEN) == 1
    assert kernel.loose_cards([]).shape == (0,)
    defender = CardSet("4C 7D TH KS KH QS 2S 2D 5S 8C").mask  # it lays off the first three
    assert kernel.knock_points(TEN, [defender] * 2).tolist() == [46, 46]


@pytest.mark.parametrize(
    ("hands", "error", "message"),
    [
        ([1, -5], ValueError, "-5 is not a hand"),
        (1 << 52, ValueError, "is not a hand"),
        ([1 << 70], TypeError, "must be masks"),
        ([0xFFF], ValueError, "at most 11 cards, but one of these has 12"),
        ([7.0], TypeError, "float64"),
        (["AC 2C"], TypeError, "must be masks"),
        (CardSet("AC 2C"), TypeError, "CardSet.mask"),
        (np.zeros((2, 52), bool), TypeError, "bool"),
        (np.zeros((2, 52), np.int8), TypeError, "uint64 or int64, not int8"),
    ],
)
def test_bad_hands_are_refused(hands, error, message):
    for function in (kernel.least_deadwood, kernel.best_melds, kernel.loose_cards):
        with pytest.raises(error, match=message):
            function(hands)


@pytest.mark.parametrize(
    ("defenders", "message"),
    [(TEN, "the same card"), (1 << 51, "must have 10 cards"), ([TEN] * 3, "broadcast")],
)
def test_impossible_knocks_are_refused(defenders, message):
    with pytest.raises(ValueError, match=message):
        kernel.knock_points([TEN, TEN], defenders)
