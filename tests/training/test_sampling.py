from collections import Counter
from random import Random

import pytest

from arena.sdk import CardSet, Rules, View
from arena.sdk.engine import PASS, STOCK, TAKE, Hand
from arena.training import sample_hand
from tests.training.games import RULES, positions


@pytest.mark.parametrize("rules", RULES)
def test_a_sample_shows_the_same_view(rules):
    random = Random(0)
    for game in positions(RULES[rules]):
        hand = sample_hand(game.view(), random)
        assert View.of(hand) == game.view()
        assert sorted(hand.deck) == list(range(52))
        assert hand.moves == game.engine.hand.moves
        assert hand.events[1 - game.seat][0].sheets == tuple(
            pair[::-1] for pair in game.view().deal.sheets
        )


def test_every_fitting_deck_is_as_likely():
    hand = Hand(Rules(), range(52), dealer=1)
    for move in (PASS, TAKE, 10, STOCK, 0, STOCK, 11):  # seat 1 keeps card 20, and throws 10 and 11
        hand.play(move)
    view, random, samples = View.of(hand), Random(0), 3000
    held, next_drawn, drew_its_discard = Counter(), Counter(), 0
    for _ in range(samples):
        sample = sample_hand(view, random)
        held.update(CardSet.from_mask(sample.cards[1]))
        next_drawn[sample.stock[-1]] += 1
        drew_its_discard += sample.deck[22] == 11
    assert held[view.opponent_known[0]] == samples
    for card in view.unseen:
        assert held[card] / samples == pytest.approx(9 / 38, abs=0.03)
        assert next_drawn[card.id] / samples == pytest.approx(1 / 38, abs=0.012)
    assert drew_its_discard / samples == pytest.approx(1 / 10, abs=0.02)
