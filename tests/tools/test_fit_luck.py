"""The trainer's networks are those that the kernel and the estimator run."""

import numpy as np
import pytest

from arena.analysis.lookahead import look_ahead
from arena.analysis.models import fitted_model
from arena.analysis.policy_model import SUBTLE, subtle_options
from arena.analysis.trajectory import DEALT
from arena.analysis.value_model import result_odds
from arena.sdk import Rules
from tools.fit_luck import critic, hands, values
from tools.fit_luck.__main__ import with_critic
from tools.fit_luck.population import plain_matches, policies

MODEL = fitted_model("2")


@pytest.fixture(scope="module")
def matches():
    return plain_matches(1)


def test_the_kernel_foresees_what_the_critic_was_fitted_to(matches, monkeypatch):
    monkeypatch.setattr(critic, "EPOCHS", 60)
    monkeypatch.setattr(critic, "BATCH", 128)
    games = matches[0][:4]
    model, steps = with_critic(MODEL, [games], np.random.default_rng(0)), np.concatenate(games)
    options = subtle_options(steps[steps["move"] >= 0], model.critic)
    assert options.chances(model.usual_policy[SUBTLE])[options.chosen].mean() > 0.7


def test_widening_the_value_network_keeps_its_odds(matches):
    steps = matches[0][0]
    inputs = look_ahead(Rules(), steps, policies(MODEL, matches), None).inputs
    wide = values.widened(MODEL.layers, np.random.default_rng(0))
    assert wide[0].size > MODEL.layers[0].size
    assert abs(result_odds(wide, inputs) - result_odds(MODEL.layers, inputs)).max() < 1e-4


def test_the_examples_are_for_the_seat_that_draws_and_can_be_learnt(matches, monkeypatch):
    monkeypatch.setattr(values, "EPOCHS", 30)
    lot, steps = np.random.default_rng(0), np.concatenate(matches[0])
    seated, deals = policies(MODEL, matches), steps[steps["move"] == DEALT]
    inputs, targets = hands.examples(MODEL, seated, deals, lot)
    assert targets.sum(axis=1) == pytest.approx(1, abs=1e-3)

    def error(layers):
        return np.square(values.STAKES @ (result_odds(layers, inputs) - targets.T)).mean()

    assert error(MODEL.layers) < 0.3 * (values.STAKES @ targets.T).var(axis=1).mean()
    assert error(values.fit_values(MODEL.layers, inputs, targets, lot)) < 0.8 * error(MODEL.layers)
