"""What champion says of each move, and what it may use."""

from random import Random

import numpy as np
import pytest

from arena.competitions.house_bots import HOUSE_BOTS
from arena.sdk import View
from arena.sdk.engine import MOVE_NAMES, PASS, TAKE, decide
from arena.training import SeededGame
from sample_bots.champion.bot import HOLDS, RESULTS, Reading, knowledge_of, result_chances
from tests.sample_bots.table import ROOT, after_drawing, maker, position, throw_back_draws

RAGGED = "AC 2C 3C 7D 7H 9C TC 4S QH KD"
THREE_MELDS = "AC 2C 3C 7C 7D 7H 9D TD JD 5S"


def values(hand):
    moves = maker("champion").new_bot(0).move_values(View.of(hand))
    return {MOVE_NAMES[move]: np.mean(each) for move, each in moves.items()}


def test_it_is_a_house_bot_with_weights_under_five_megabytes():
    assert "champion" in HOUSE_BOTS
    assert (ROOT / "sample_bots/champion/weights.npz").stat().st_size < 5_000_000


def test_every_legal_move_gets_a_chance_of_winning_from_each_network():
    game, bot, random = SeededGame(3), maker("champion").new_bot(0), Random(3)
    for _ in range(120):
        moves = bot.move_values(game.view())
        assert sorted(moves) == sorted(game.legal_moves())
        table = np.array(list(moves.values()))
        assert table.shape[1] > 1 and table.min() >= 0 and table.max() <= 1 + 1e-6
        game.step(random.choice([decide(bot, game.view())[0], *moves][:2]))


@pytest.mark.parametrize("drift", [-500, 500])
def test_outputs_that_drift_together_give_the_same_chances(drift):
    output = np.random.default_rng(0).normal(0, 3, (5, 2 * len(RESULTS)))
    assert result_chances(output + drift) == pytest.approx(result_chances(output))


def test_the_shipped_networks_agree_on_the_chance_of_winning():
    game, bot, spreads = SeededGame(4), maker("champion").new_bot(0), []
    while not game.result:
        spreads.append(np.ptp(max(bot.move_values(game.view()).values(), key=sum)))
        game.step(*decide(bot, game.view()))
    assert np.mean(spreads) < 0.01


def test_breaking_a_meld_and_passing_over_gin_cost_chances():
    breaking = values(after_drawing(RAGGED, "7S"))
    assert breaking["KD"] > breaking["7D"] + 0.01
    gin = values(position(THREE_MELDS, "4C", moves=["take"]))
    assert max(gin.values()) == gin["knock 5S"] > gin["7D"] + 0.03


def test_a_void_hand_is_worth_the_same_whatever_is_thrown():
    hand = throw_back_draws(after_drawing(RAGGED, "KH"), 2)
    assert list(values(hand).values()) == pytest.approx([0.5] * 11)


def test_the_score_decides_the_chance_of_winning():
    ahead, behind = (values(position(RAGGED, "5H", scores=s)) for s in ((90, 10), (10, 90)))
    assert set(ahead) == {MOVE_NAMES[TAKE], MOVE_NAMES[PASS]}
    assert min(ahead.values()) > 0.7 > 0.3 > max(behind.values())


def test_it_reads_a_taken_card_and_a_discard():
    bot = maker("champion").new_bot(0)
    view = View.of(position(RAGGED, "5H", theirs="JS", moves=["pass", "take", "JS"]))
    holds = Reading(bot.reader, knowledge_of(view, bot.habits)).cards[0, :, HOLDS]
    five, jack = (MOVE_NAMES.index(name) for name in ("5D", "JD"))
    assert holds[five] > 2 * holds[jack]
    assert sum(holds[card] for card in view.unseen) == pytest.approx(9, abs=0.5)
