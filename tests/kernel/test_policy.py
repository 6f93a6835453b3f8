from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from arena.kernel import least_deadwood
from arena.sdk import CardSet, Phase, Rules
from arena.sdk.engine import KNOCK, PASS, TAKE, Hand, best_discards, decide, makes_meld
from arena.training import Batch, Policy, pack_policies
from sample_bots.heuristic import Heuristic
from tests.training.games import RULES, positions


def choices(game, policy, tries=100):
    """The moves that a policy makes here, however its ties fall."""
    return set(Batch.from_view(game.view(), tries, 0).policy_moves(policy).tolist())


def finished(policy, opponent=None, rules="standard"):
    batch = Batch(2000, 0, rules, "hand", restart=False)
    batch.play_out(policy, opponent)
    return batch.state


@pytest.mark.parametrize("rules", ["standard", "house"])
def test_heuristic_makes_the_sample_bots_move_or_an_equal_one(rules):
    sizes = []
    for game in positions(RULES[rules]):
        moves = choices(game, "heuristic")
        assert decide(Heuristic(), game.view())[0] in moves
        sizes.append(len(moves))
    assert np.mean(sizes) < 1.5


def test_simple_takes_melds_and_picks_any_discard_of_least_deadwood():
    for game in positions(RULES["standard"]):
        hand, view, moves = game.engine.hand, game.view(), choices(game, "simple")
        if hand.phase is Phase.DISCARD:
            best = CardSet.from_mask(best_discards(view.hand.mask, hand.legal_discards))
            assert moves == {card.id + KNOCK * (card in view.legal_knocks) for card in best}
        elif ("discard", True, view.upcard) not in view.moves:
            assert {move == TAKE for move in moves} == {makes_meld(view.hand.mask, hand.upcard)}


def test_random_plays_anything_but_knocks_when_it_can():
    for game in islice(positions(RULES["house"]), 60):
        knocks = {move for move in game.legal_moves() if KNOCK <= move < PASS}
        assert choices(game, "random", 300) == (knocks or set(game.legal_moves()))


@pytest.mark.parametrize("policy", ["simple", "heuristic", Policy(take_low=9, near_meld=9)])
def test_players_never_swap_cards_until_the_turns_run_out(policy):
    assert finished(policy, rules=Rules(throw_back=True))["turns_played"].max() < 70


def test_it_sees_no_hidden_card():
    policy = Policy(near_meld=2, danger=3, take_low=4, randomness=0.3)
    for game in islice(positions(RULES["standard"]), 80):
        worlds = [Batch.from_view(game.view(), 20, 0, w) for w in (None, np.arange(1, 53) ** 3)]
        assert (worlds[0].hidden() != worlds[1].hidden()).any()
        assert (worlds[0].policy_moves(policy) == worlds[1].policy_moves(policy)).all()


def test_each_seat_knocks_by_its_own_policy():
    state = finished(Policy(knock_deadwood=4), Policy(knock_stock=20))
    first, second = (state[state["last_knocker"] == seat] for seat in (0, 1))
    assert least_deadwood(first["hands"][:, 0]).max() == 4
    gin = second["last_deadwood"][:, 1] == 0
    assert second["stock_size"][gin].min() < second["stock_size"][~gin].min() == 20


@pytest.mark.parametrize(
    ("held", "take_low", "move"),
    [
        ("5D 6D 7D 9H TH JH 9S TS JS 4S", 3, TAKE),
        ("5D 6D 7D 9H TH JH 9S TS JS 4S", 2, PASS),
        ("5D 6D 7D 9H TH JH 9S TS JS 3S", 3, PASS),
    ],
)
def test_a_low_upcard_is_taken_only_in_place_of_a_higher_card(held, take_low, move):
    mine = [card.id for card in CardSet(held)]
    rest = sorted(set(range(52)) - {*mine, 2})
    hand = Hand(Rules(), [*mine, *rest[:10], 2, *rest[10:]], dealer=1)  # the upcard is 3C
    assert Batch.from_hands([hand]).policy_moves(Policy(take_low=take_low)) == [move]


def test_randomness_is_the_chance_of_a_random_move():
    batch = Batch(20_000, 0)
    differs = batch.policy_moves(Policy(randomness=0.2)) != batch.policy_moves(Policy())
    assert differs.mean() == pytest.approx(0.1, abs=0.01)  # half of random draws agree


def test_each_row_may_have_its_own_policy():
    population, choice = ["simple", Policy(danger=1), "random"], np.arange(300) % 3
    mixed, policies = Batch(300, 0), pack_policies(population)[choice]
    alone = [mixed.copy() for _ in population]
    listed = mixed.policy_moves([population[index] for index in choice])
    assert (listed[choice > 0] == mixed.policy_moves(policies, where=choice > 0)).all()
    mixed.play_out(policies)
    for index, (batch, policy) in enumerate(zip(alone, population, strict=True)):
        assert (batch.policy_moves(policy) == listed)[choice == index].all()
        batch.play_out(policy)
        assert (batch.state == mixed.state)[choice == index].all()


@pytest.mark.parametrize(
    "change",
    [{"randomness": 1.5}, {"danger": np.nan}, {"knock_stock": 2.5}, {"knock_deadwood": "3"}],
)
def test_a_bad_parameter_is_named(change):
    with pytest.raises(ValueError, match=next(iter(change))):
        replace(Policy(), **change)
