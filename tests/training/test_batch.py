import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from hashlib import sha256
from itertools import islice

import numpy as np
import pytest

from arena.sdk import Rules, View
from arena.sdk.engine import PASS, STOCK, TAKE, Hand, IllegalMove
from arena.training import MOVE_COUNT, Batch, encode
from arena.training.environment import GinRummyEnv
from tests.training.games import RULES, positions


def advanced(batch, steps, policy="heuristic"):
    for _ in range(steps):
        batch.step(batch.policy_moves(policy))
    return batch


def test_a_seed_gives_these_games_on_every_platform():
    batch = Batch(16, seed=1, rules="hollywood")
    assert batch.state["deck"][0, :8].tolist() == [49, 34, 42, 37, 35, 1, 5, 17]
    observations, masks = advanced(batch, 500).observe()
    assert sha256(observations.tobytes() + masks.tobytes()).hexdigest()[:16] == "08a05a5624c07ca3"


def test_deals_depend_only_on_the_seed_the_row_and_their_number():
    few, many = Batch(2, seed=5), Batch(9, seed=5, rules="oklahoma", episode="hand")
    decks = set()
    for _ in range(15):
        assert (few.state["deck"] == many.state["deck"][:2]).all()
        decks.update(map(bytes, many.state["deck"]))
        few.play_out("simple")
        many.reset()
    assert len(decks) == 9 * 15
    assert not decks & set(map(bytes, Batch(9, seed=6).state["deck"]))
    assert (Batch(1).state["deck"] != Batch(1).state["deck"]).any()


def test_each_card_is_as_likely_in_each_place():
    decks = Batch(20_000, seed=0).state["deck"]
    counts = np.array([np.bincount(place, minlength=52) for place in decks.T])
    assert np.abs(counts - 20_000 / 52).max() < 4.5 * (20_000 / 52) ** 0.5


@pytest.mark.parametrize("rules", ["standard", "house"])
def test_step_takes_the_moves_of_the_mask_and_no_others(rules):
    games = advanced(Batch(40, 0, RULES[rules]), 17)
    games.reset(np.arange(40) == 0)
    masks = games.legal_moves()
    assert masks.any(axis=0)[[PASS, STOCK]].all() and masks[:, 52:PASS].any()
    for row, mask in enumerate(masks):
        legal = np.flatnonzero(mask)
        games.copy([row] * len(legal)).step(legal)
        one = games.copy([row])
        for move in {*range(-1, MOVE_COUNT + 1), 2**32 + TAKE} - set(legal):
            with pytest.raises(IllegalMove):
                one.step([move])


def test_an_illegal_move_changes_no_game():
    batch = Batch(3, seed=0)
    before = batch.state.copy()
    with pytest.raises(IllegalMove, match=r"Row 2 .* 106 \(stock\).* 104 \(pass\), 105 \(take\)"):
        batch.step([TAKE, PASS, STOCK])
    assert (batch.state == before).all()


def test_where_picks_the_rows_to_query_and_to_step():
    batch, where = advanced(Batch(6, seed=0), 7), np.array([0, 1, 0, 0, 1, 1], bool)
    for query in (Batch.legal_moves, Batch.hidden, Batch.policy_moves):
        assert (query(batch, where=where) == query(batch)[where]).all()
    assert (batch.observe(where)[0] == batch.observe()[0][where]).all()
    moves, everyone = batch.policy_moves(), advanced(batch.copy(), 1, "simple")
    for given in (np.where(where, moves, -1), moves[where]):
        some = batch.copy()
        rewards, done = some.step(given, where)
        assert (rewards.shape, done.shape) == ((6, 2), (6,))
        assert (some.state == np.where(where, everyone.state, batch.state)).all()
    assert batch.observe(np.zeros(6, bool))[0].shape == (0, 536)


def test_without_restart_a_finished_row_waits_and_pays_once():
    batch = Batch(50, seed=0, episode="hand", restart=False)
    expected, _ = batch.copy().play_out("simple")
    total, done = np.zeros((50, 2)), np.zeros(50, bool)
    while not done.all():
        rewards, done = batch.step(batch.policy_moves("simple"))
        total += rewards
        assert (batch.legal_moves().any(axis=1) != done).all()
    assert (total == expected).all() and total.any()
    batch.reset()
    restarted = Batch(50, seed=0, episode="hand")
    restarted.play_out("simple")
    assert (batch.state == restarted.state).all()


def test_either_seat_sees_and_is_paid_what_the_pettingzoo_environment_gives():
    env = GinRummyEnv(episode="hand")
    env.reset(seed=0)
    batch = Batch.from_decks([env._hand.deck], 0, episode="hand", restart=False)
    while not env.terminations["player_0"]:
        for seat, agent in enumerate(env.possible_agents):
            seen, (observations, masks) = env.observe(agent), batch.observe(seats=seat)
            assert (observations == seen["observation"]).all()
            assert (masks == seen["action_mask"]).all()
        (move,) = batch.policy_moves("heuristic")
        env.step(move)
        assert batch.step([move])[0].tolist() == [list(env.rewards.values())]


@pytest.mark.parametrize("rules", RULES)
def test_a_batch_from_a_view_or_a_hand_shows_that_view(rules):
    for game in islice(positions(RULES[rules]), 0, 300, 3):
        observation, mask = encode(game.view())
        for batch in Batch.from_view(game.view(), 3, 0), Batch.from_hands([game.engine.hand]):
            observations, masks = batch.observe()
            assert (observations == observation).all() and (masks == mask).all()
            assert (batch.seats == game.seat).all()
            # The hand, the pile, the opponent's hand and the stock have each card once.
            seen = observations[:, :520].reshape(-1, 10, 52)[:, [0, 4]].sum(axis=1)
            assert (seen + (batch.hidden().reshape(-1, 2, 52) > 0).sum(axis=1) == 1).all()


def test_a_batch_from_a_hand_goes_on_as_that_hand_does():
    for game in islice(positions(RULES["oklahoma"]), 0, 100, 9):
        hand = game.engine.hand.copy()
        batch = Batch.from_hands([hand], seed=0)
        while not hand.showdown:
            assert (batch.observe()[0] == encode(View.of(hand))[0]).all()
            hand.play(move := batch.policy_moves()[0])
            rewards, done = batch.step([move])
        assert done[0] and rewards[0, hand.showdown.winner or 0] == hand.showdown.points


def test_the_hidden_state_has_the_opponents_hand_and_the_stocks_order():
    batch = Batch.from_hands([Hand(Rules(), range(52), dealer=1)])
    theirs, stock = batch.hidden().reshape(2, 52)
    assert theirs.nonzero()[0].tolist() == list(range(10, 20))
    assert stock * 31 == pytest.approx([0] * 21 + list(range(31, 0, -1)))
    assert batch.hidden(seats=1)[0, :52].nonzero()[0].tolist() == list(range(10))


@pytest.mark.parametrize("clone", [Batch.copy, deepcopy, lambda b: pickle.loads(pickle.dumps(b))])
def test_a_copy_is_independent_and_has_the_same_future(clone):
    batch = advanced(Batch(4, seed=0, rules="classic"), 5)
    before, twin = batch.state.copy(), advanced(clone(batch), 100)
    assert (batch.state == before).all()
    assert (advanced(batch, 100).state == twin.state).all()


def test_the_state_cannot_be_written():
    with pytest.raises(ValueError, match="read-only"):
        Batch(1).state["stock_size"] = 99


def test_threads_may_share_a_batch():
    shared, alone = Batch(2000, seed=0), Batch(2000, seed=0)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(shared.play_out, ["simple"] * 12))
    for _ in range(12):
        alone.play_out("simple")
    assert (shared.state == alone.state).all()


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda _: Batch(0), "at least one game"),
        (lambda _: Batch(1, seed="a"), "whole number"),
        (lambda _: Batch(1, rules={"target": 50}), "preset's name or a Rules"),
        (lambda _: Batch(1, episode="match"), "'game' or a 'hand'"),
        (lambda _: Batch.from_decks([[0] * 52]), "each id once"),
        (lambda _: Batch.from_hands([]), "at least one hand"),
        (lambda _: Batch.from_hands([Hand(Rules(), [*range(51), 0], 1)]), "exactly once"),
        (lambda batch: batch.step([TAKE]), "Expected 2 moves"),
        (lambda batch: batch.step([[TAKE], [TAKE]]), "Expected 2 moves"),
        (lambda batch: batch.step([105.0, 105.0]), "whole numbers"),
        (lambda batch: batch.observe([0, 1]), "True or False"),
        (lambda batch: batch.observe(seats=2), "0 or 1"),
        (lambda batch: batch.policy_moves("expert"), "simple, heuristic, random"),
        (lambda batch: batch.policy_moves(len), "a Policy or a preset's name"),
        (lambda batch: batch.play_out(["simple"] * 3), "one policy or 2"),
    ],
)
def test_bad_arguments_are_explained(use, message):
    with pytest.raises((ValueError, TypeError), match=message):
        use(Batch(2, seed=0))


def test_only_the_kernels_own_calls_need_its_library(pytestconfig):
    program = """
from pathlib import Path
from random import Random
from arena.kernel import library
library.path = lambda: Path("missing.so")
from arena.training import Batch, SeededGame, encode, sample_hand
view = SeededGame(0).view()
print(len(encode(view)[0]), len(sample_hand(view, Random(0), range(52)).stock))
Batch(1)
"""
    command = [sys.executable, "-c", program]
    child = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True)
    assert child.stdout.split() == ["536", "31"]
    assert "KernelUnavailable" in child.stderr
