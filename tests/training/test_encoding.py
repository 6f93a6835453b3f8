from itertools import combinations
from random import Random

import numpy as np
import pytest

from arena.sdk import DECK, CardSet, Rules, View
from arena.sdk.engine import PASS, STOCK, TAKE, Hand, IllegalMove, decide, is_meld, parse_move
from arena.training import NUMBERS, PLANES, PolicyBot, SeededGame, encode
from tests.training.games import RULES, positions


def decode(observation):
    rows = observation[: 52 * len(PLANES)].reshape(-1, 52)
    planes = [CardSet(DECK[card] for card in np.flatnonzero(row)) for row in rows]
    numbers = observation[52 * len(PLANES) :].tolist()
    return dict(zip([*PLANES, *NUMBERS], [*planes, *numbers], strict=True))


def test_the_layout_that_weights_depend_on():
    mine, theirs = "AC 2C 3C 7D 7H 9S TS KC KD 5H", "2D 3D 4H 6H 8C 8D JC JH QD QH"
    dealt = CardSet(f"{mine} {theirs} 4S 6C 7S")
    deck = [parse_move(card) for card in f"{theirs} {mine} 4S 6C 7S".split()]
    deck += [card.id for card in DECK if card not in dealt]
    hand = Hand(RULES["oklahoma"], deck, dealer=1, sheets=[(30, 75), (200, 15), (0, 3)])
    for move in ("take", "QH", "take", "KC", "stock", "JC", "stock"):
        hand.play(parse_move(move))
    observation, mask = encode(View.of(hand))
    held = "AC 2C 3C 7D 7H 9S TS KD 5H QH 7S"
    unseen = str(CardSet(DECK) - CardSet(f"{held} KC JC 4S"))
    planes = [held, "AC 2C 3C 7D 7H 7S", "", "7S", "KC JC", unseen, "4S", "QH JC", "KC", "QH"]
    cards = [card in CardSet(plane) for plane in planes for card in DECK]
    numbers = [0, 0, 1, 1, 1, 0, 0.44, 0.04, 29 / 31, 0.03, 0.5, 0.2, 0.1, 1, 0.02, 0]
    assert observation.tolist() == pytest.approx([*map(float, cards), *numbers])
    assert (observation.shape, observation.dtype) == ((536,), np.float32)
    assert (mask.shape, mask.dtype) == ((107,), np.bool_)


@pytest.mark.parametrize("rules", RULES)
def test_the_encoding_agrees_with_the_view_and_the_engine(rules):
    for game in positions(RULES[rules]):
        view = game.view()
        observation, mask = encode(view)
        seen, legal = decode(observation), game.legal_moves()
        assert np.flatnonzero(mask).tolist() == sorted(legal)
        assert 0 <= observation.min() <= observation.max() <= 1
        assert seen[view.phase] == 1
        assert seen["discards"] == CardSet(view.discards)
        assert (seen["unseen"], seen["opponent_known"]) == (view.unseen, view.opponent_known)
        assert seen["upcard"] == CardSet([view.upcard] if TAKE in legal else [])


def test_meldable_cards_are_those_in_some_meld():
    random = Random(0)
    for _ in range(400):
        deck = random.sample(range(52), 52)
        seen = decode(encode(View.of(Hand(Rules(), deck, dealer=1)))[0])
        threes = map(CardSet, combinations(seen["hand"] + seen["upcard"], 3))
        melds = [three for three in threes if is_meld(three.mask)]
        own = [meld for meld in melds if meld <= seen["hand"]]
        assert seen["meldable"] == sum(own, CardSet())
        assert seen["upcard_melds"] == (own != melds)


class Told(PolicyBot):
    def __init__(self, move):
        self.move = move

    def choose(self, observation, mask):
        self.given = observation
        return np.int64(self.move)


def test_a_policy_bot_makes_whichever_legal_move_it_chooses():
    made = set()
    for game in positions(RULES["house"]):
        for move in game.legal_moves():
            bot = Told(move)
            assert decide(bot, game.view()) == (move, None)
            made.add(move if move >= PASS else move // 52)
        assert np.array_equal(bot.given, encode(game.view())[0])
    assert made == {0, 1, PASS, TAKE, STOCK}


@pytest.mark.parametrize(("move", "why"), [(STOCK, "mask"), (-2, "0 to 106"), (107, "0 to 106")])
def test_a_policy_bot_does_not_hide_an_illegal_choice(move, why):
    with pytest.raises(IllegalMove, match=why):
        decide(Told(move), SeededGame(0).view())
