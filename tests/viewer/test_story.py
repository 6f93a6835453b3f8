import pytest

from arena.replays.playback import decisions, redeal
from arena.viewer import viewer_markup
from arena.viewer.story import tell
from referee.gin.cards import NAMES, CardSet, mask_of
from referee.gin.melding import is_meld, least_deadwood
from referee.gin.rules import PRESETS
from tests.viewer.games import played, walkover


def cards_of(holding):
    return mask_of(" ".join([*holding["melds"], holding["loose"]]))


@pytest.mark.parametrize("preset", PRESETS)
def test_each_position_is_the_engines_own(preset):
    replay = played(7, preset)
    story, game = tell(replay), redeal(replay)
    for decision in decisions(replay, game):
        hand = story["hands"][decision.hand_number]
        position = hand["positions"][decision.index_in_hand]
        holdings = [hand["holdings"][index] for index in position["held"]]
        assert [cards_of(holding) for holding in holdings] == game.hand.cards
        assert [h["deadwood"] for h in holdings] == list(map(least_deadwood, game.hand.cards))
        assert all(CardSet(h["shown"]).mask & ~cards_of(h) == 0 for h in holdings)
        assert position["pile"].split() == [NAMES[card] for card in game.hand.pile]
        assert position["stock"] == len(game.hand.stock)
    assert [list(line["points"]) for line in story["hands"][-1]["sheets"]] == replay["sheets"]


def test_every_layoff_lands_on_one_of_the_knockers_melds():
    laid = 0
    for hand in (hand for seed in range(30) for hand in tell(played(seed))["hands"]):
        if (knocker := hand["knocker"]) is not None:
            attack, defence = (hand["holdings"][seat - 2] for seat in (knocker, 1 - knocker))
            assert all(is_meld(mask_of(meld)) for meld in attack["melds"])
            assert cards_of(attack) == mask_of(attack["shown"]) | mask_of(defence["layoffs"])
            laid += bool(defence["layoffs"])
    assert laid > 50


def test_the_arithmetic_gives_the_points():
    hands = [hand for seed in range(8) for hand in tell(played(seed, "oklahoma"))["hands"]]
    scored = [hand for hand in hands if hand["winner"] is not None]
    assert {hand["outcome"] for hand in scored} == {"knock", "gin", "undercut"}
    assert {hand["multiplier"] for hand in scored} == {1, 2}
    for hand in scored:
        terms = hand["arithmetic"].replace("− ", "-").partition(" × ")
        numbers = [word.strip("()") for word in terms[0].split()]
        total = sum(int(number) for number in numbers if number.lstrip("-").isdigit())
        assert total * int(terms[2] or 1) == hand["points"]


@pytest.mark.parametrize(
    ("damage", "problem", "has_hands"),
    [
        ({"secret": None}, "secret of 32 bytes", False),
        ({"nonces": 7}, "nonces are missing", False),
        ({"rules": {"sheets": 9}}, "rules are wrong", False),
        ({"hands": []}, "moves stop before", False),
        ({"commitment": "00"}, "committed to", True),
        ({"scores": [1, 999]}, "has scores", True),
        ({"ending": "resigned", "reason": ["?"]}, "has ending", True),
    ],
)
def test_a_damaged_replay_says_what_is_wrong(damage, problem, has_hands):
    replay = played(40) | damage
    markup = viewer_markup(replay)
    assert problem in markup.partition('role="alert"')[2]
    assert "Deal verified" not in markup
    assert bool(tell(replay)["hands"]) == has_hands


def test_a_walkover_with_no_winner():
    story = tell(walkover(None))
    assert (story["verdict"], story["remark"]) == ("Nobody wins", "Neither bot turned up.")


def test_a_bot_is_told_apart_from_itself():
    twins = played(40) | {"players": [{"name": "ada", "version": 3}] * 2}
    assert tell(twins)["players"] == ["ada v3 (seat 0)", "ada v3 (seat 1)"]
