import pytest

from arena.competitions.pass_mark import ERROR_RATE, MoreGames, PassVerdict, judge
from arena.competitions.tally import Tally
from tools.harness.pass_chances import calculated, simulated

PASS, FAIL, BORDERLINE = PassVerdict


@pytest.mark.parametrize("draws", [0, 0.1])
@pytest.mark.parametrize("mark", [0.2, 0.5, 0.75])
@pytest.mark.parametrize(("gap", "right", "wrong"), [(0.05, PASS, FAIL), (-0.05, FAIL, PASS)])
def test_simulated_bots_five_points_from_the_mark_get_the_right_verdict(
    mark, gap, right, wrong, draws
):
    chances = simulated(mark + gap, mark, 1000, draws).chances
    assert chances[wrong] <= ERROR_RATE
    assert chances[right] > 0.98


@pytest.mark.parametrize("less_luck", [False, True])  # as when the arena lacks the model
@pytest.mark.parametrize("mark", [0.001, 0.05, 0.3, 0.5, 0.9, 0.999])
def test_the_error_rate_holds_for_a_bot_on_the_mark_which_is_the_worst_case(mark, less_luck):
    chances = calculated(mark, mark, less_luck).chances
    assert sum(chances.values()) == pytest.approx(1)
    assert max(chances[PASS], chances[FAIL]) <= ERROR_RATE


def test_the_calculation_and_the_simulation_agree():
    exact, sampled = calculated(0.53, 0.5), simulated(0.53, 0.5, 4000)
    assert sampled.chances == pytest.approx(exact.chances, abs=0.025)
    assert sampled.mean_games == pytest.approx(exact.mean_games, rel=0.025)


def test_a_copy_of_the_reference_is_borderline_unless_the_mark_is_lowered():
    assert calculated(0.5, 0.5).chances[BORDERLINE] > 0.99
    assert calculated(0.5, 0.45).chances[PASS] > 0.99


@pytest.mark.parametrize(
    ("record", "answer"),
    [
        pytest.param(Tally(), MoreGames(100), id="no games"),
        pytest.param(Tally(13, 7), MoreGames(80), id="a lucky start"),
        pytest.param(Tally(99, 0), MoreGames(1), id="short of a look"),
        pytest.param(Tally(100, 0), PASS, id="unbeaten"),
        pytest.param(Tally(0, 100, forfeits=100), FAIL, id="always forfeits"),
        pytest.param(Tally(69, 31), PASS, id="just enough"),
        pytest.param(Tally(68, 32), MoreGames(100), id="just too few"),
        pytest.param(Tally(38, 0, draws=62), PASS, id="a draw is half a win"),
        pytest.param(Tally(36, 0, draws=64), MoreGames(100), id="a draw is no more than that"),
        pytest.param(Tally(250, 50), MoreGames(100), id="between looks after a void"),
        pytest.param(Tally(1620, 1580), BORDERLINE, id="at the cap"),
        pytest.param(Tally(1700, 1600), BORDERLINE, id="level past the cap"),
        pytest.param(Tally(1900, 1400), PASS, id="ahead past the cap"),
        pytest.param(Tally(walkover_losses=100), FAIL, id="never came"),
        pytest.param(Tally(60, 40, walkover_losses=100), FAIL, id="left while ahead"),
        pytest.param(Tally(walkover_wins=100), BORDERLINE, id="the reference never came"),
        pytest.param(Tally(30, 10, walkover_wins=60), BORDERLINE, id="the reference left"),
    ],
)
def test_what_follows_from_a_record(record, answer):
    assert judge(record, 0.5) == answer
