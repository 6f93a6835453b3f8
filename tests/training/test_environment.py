from random import Random

import numpy as np
import pytest
from pettingzoo.test import api_test, render_test, seed_test

from arena.sdk import View
from arena.sdk.engine import STOCK, TAKE, IllegalMove
from arena.training import encode
from arena.training.environment import GinRummyEnv
from tests.training.games import lively_move


# PettingZoo warns of any observation with a mask, unless the environment is one of its own.
@pytest.mark.filterwarnings("ignore:Observation (is not a NumPy|space for each agent probably)")
@pytest.mark.parametrize("episode", ["game", "hand"])
def test_pettingzoos_own_checks(episode):
    api_test(GinRummyEnv(episode=episode), num_cycles=1000)
    seed_test(lambda: GinRummyEnv(episode=episode))


def test_rendering():
    render_test(GinRummyEnv)
    assert "stock: 31 cards" in GinRummyEnv(render_mode="ansi").render()


@pytest.mark.parametrize("episode", ["game", "hand"])
def test_it_observes_as_live_play_does_and_pays_as_the_referee_scores(episode):
    env, random, paid = GinRummyEnv("hollywood", episode), Random(0), {}
    env.reset(seed=1)
    game = env._game.engine
    for agent in env.agent_iter():
        seen, reward, over, _, _ = env.last()
        if over:
            paid[agent] = reward
            assert not seen["action_mask"].any()
            env.step(None)
            continue
        observation, mask = encode(View.of(game.hand))
        assert (agent, reward) == (f"player_{game.hand.turn}", 0)
        assert np.array_equal(seen["observation"], observation)
        assert np.array_equal(seen["action_mask"], mask)
        if random.random() < 0.3:
            assert not env.observe(f"player_{1 - game.hand.turn}")["action_mask"].any()
        env.step(lively_move(game.hand, random))
    first = game.hands[0].showdown
    winner, prize = (first.winner, first.points) if episode == "hand" else (game.result.winner, 1)
    assert paid == {f"player_{winner}": prize, f"player_{1 - winner}": -prize}


def test_the_waiting_agent_sees_its_own_cards_only():
    env = GinRummyEnv()
    env.reset(seed=1)
    env.step(TAKE)
    hand = env._game.engine.hand
    before = env.observe("player_1")["observation"]
    assert sum(1 << int(card) for card in np.flatnonzero(before[:52])) == hand.cards[1]
    hand.cards[0] ^= 1 << hand.deck[0] | 1 << hand.stock[0]
    hand.stock[0] = hand.deck[0]
    assert np.array_equal(env.observe("player_1")["observation"], before)


def test_a_seed_fixes_the_episodes_after_it():
    def deals(seed):
        env, seen = GinRummyEnv(), []
        for given in (seed, None, None):
            env.reset(seed=given)
            seen.append(env.last()[0]["observation"].tobytes())
        return seen

    assert deals(0) == deals(0)
    assert len({*deals(0), *deals(1)}) == 6


@pytest.mark.parametrize("action", [STOCK, None])
def test_an_illegal_action_is_refused(action):
    env = GinRummyEnv()
    with pytest.raises(IllegalMove):
        env.step(action)
    env.step(TAKE)


@pytest.mark.parametrize("option", ["rules", "episode", "render_mode"])
def test_a_misspelt_option_is_refused(option):
    with pytest.raises(ValueError, match="nonsense"):
        GinRummyEnv(**{option: "nonsense"})
