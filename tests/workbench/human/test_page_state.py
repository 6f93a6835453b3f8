import random

import pytest

from arena.sdk.view import View
from arena.viewer.positions import trace
from arena.viewer.story import tell_hands
from arena.workbench.human.page_state import page_state
from referee.gin.cards import Card
from referee.gin.game import Game
from referee.gin.hand import Hand
from referee.gin.melding import least_deadwood
from referee.gin.moves import KNOCK, MOVE_NAMES, PASS, parse_move
from referee.gin.rules import Rules

BOT = "2H 3H 4H 5S 6S 7S 9C 9D 9S 8C"


def hand_after(mine, theirs, upcard, *moves, rules="standard"):
    dealt = [Card(name).id for name in f"{mine} {theirs} {upcard}".split()]
    hand = Hand(Rules.preset(rules), dealt + sorted({*range(52)} - {*dealt}), dealer=1)
    for move in moves:
        hand.play(parse_move(move))
    return hand


def said(hand, seat=0):
    view = View.of(hand) if hand.turn == seat and not hand.showdown else None
    [(headline, sentences)] = page_state(1, hand.rules, [hand.events[seat]], view)["prompts"]
    return " ".join([headline, *sentences])


@pytest.mark.parametrize("preset", ["oklahoma", "hollywood"])
def test_the_page_is_offered_the_legal_moves_and_sees_what_the_viewer_would(preset):
    chance, rules = random.Random(1), Rules.preset(preset).changed({"max_hands": 3})
    game = Game(rules, lambda _: chance.sample(range(52), 52))
    while not game.result:
        hand, legal = game.hand, game.hand.legal_moves()
        state = page_state(1, rules, [hand.events[hand.turn]], View.of(hand))
        assert state["actions"] == [*(MOVE_NAMES[move] for move in legal), "resign"]
        if legal[0] < PASS:
            card = min(legal, key=lambda m: least_deadwood(hand.cards[hand.turn] ^ 1 << m % KNOCK))
            game.play(card + KNOCK if card + KNOCK in legal else card)
        else:
            game.play(chance.choice(legal))
    seen = page_state(1, rules, [hand.events[0] for hand in game.hands])["hands"]
    whole = list(tell_hands(map(trace, game.hands)))
    assert any(whole[-1]["scores"])
    for own, true in zip(seen, whole, strict=True):
        assert own | {"holdings": 0, "positions": 0} == true | {"holdings": 0, "positions": 0}
    for own, true in zip(seen[-1]["positions"], whole[-1]["positions"], strict=True):
        assert (own["kind"], own["pile"], own["stock"]) == (
            true["kind"],
            true["pile"],
            true["stock"],
        )
        mine, theirs = (seen[-1]["holdings"][place] for place in own["held"])
        true_mine, true_theirs = (whole[-1]["holdings"][place] for place in true["held"])
        assert mine | {"shown": ""} == true_mine | {"shown": ""}
        assert set(theirs["shown"].split()) == set(true_theirs["shown"].split())


def test_a_knock_is_pointed_out_and_its_score_explained_to_either_side():
    cards = "AC 2C 3C 5C 6C 7C KD KH QS 2D", BOT, "KS"
    assert said(hand_after(*cards)).startswith("Take KS, or pass.")
    assert said(hand_after(*cards, "take")) == (
        "Choose a card to discard. You cannot discard KS, because you have just taken it. "
        "You may knock, which ends the hand, if you discard 2D or QS."
    )
    hand = hand_after(*cards, "take", "knock QS")
    assert said(hand) == (
        "The bot scores 27 points. You knocked with 2 deadwood. The bot laid off 8C on your melds, "
        "which left 0. That is no more than the knocker had, so it is an undercut. "
        "So the hand is worth 2 − 0 + 25 for the undercut = 27."
    )
    assert said(hand, seat=1).startswith(
        "You score 27 points. The bot knocked with 2 deadwood. You laid off 8C on the bot’s melds"
    )


def test_gin_is_pointed_out_and_a_doubled_hand_explained():
    cards = "AC 2C 3C 4C 5C 6C 7C KD KH QS", BOT, "KS"
    assert "You have gin! Choose QS, and then knock." in said(hand_after(*cards, "take"))
    assert said(hand_after(*cards, "take", "knock QS", rules="oklahoma")) == (
        "You score 56 points. You went gin, with no deadwood. The bot had 8. The first upcard was "
        "a spade, which doubles the points. So the hand is worth (8 + 20 for gin) × 2 = 56."
    )
