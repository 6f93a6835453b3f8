"""Fits a model of luck, for arena/analysis/luck_models, starting from the newest one there.

First it plays matches between strong bots, and fits the critic to their choices. Then it fits a
policy model to each of them, and to many plain bots whose styles are drawn by lot. Those models
play hands against each other in the kernel, and the value network learns from the hands.

Stored games name their model, so give the file a new number, and add that to MODEL_VERSIONS in
arena/analysis/luck.py.
"""

import argparse
from pathlib import Path

import numpy as np

from arena.analysis.luck import MODEL_VERSION
from arena.analysis.models import Model, fitted_model
from arena.analysis.policy_model import STYLE
from arena.analysis.trajectory import DEALT
from tools.fit_luck.critic import fit_critic
from tools.fit_luck.hands import TABLES, examples
from tools.fit_luck.population import KNOWN_GAMES, Match, plain_matches, policies, strong_matches
from tools.fit_luck.values import fit_values


def with_critic(model: Model, strong: list[Match], lot: np.random.Generator) -> Model:
    played = [steps[steps["move"] >= 0] for steps in map(np.concatenate, strong)]
    bots = [steps[steps["seat"] == seat] for steps in played for seat in (0, 1)]
    critic, subtle = fit_critic(bots, lot)
    usual = np.concatenate([model.usual_policy[: STYLE.stop], subtle, [1]], dtype=np.float32)
    return model._replace(critic=critic, usual_policy=usual)


def with_values(
    model: Model, strong: list[Match], plain: list[Match], hands: int, lot: np.random.Generator
) -> Model:
    """There are as many short matches between strong bots as between plain ones."""
    short = [
        games[n : n + KNOWN_GAMES] for games in strong for n in range(0, len(games), KNOWN_GAMES)
    ]
    seated = policies(
        model, [*plain, *(short[n] for n in lot.integers(len(short), size=len(plain)))]
    )
    deals = np.concatenate([steps[steps["move"] == DEALT] for games in strong for steps in games])
    batches = (examples(model, seated, deals, lot) for _ in range(hands // TABLES + 1))
    halved = [(inputs.astype(np.float16), odds.astype(np.float16)) for inputs, odds in batches]
    inputs, targets = map(np.concatenate, zip(*halved, strict=True))
    return model._replace(layers=fit_values(model.layers, inputs, targets, lot))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.fit_luck", description=__doc__)
    parser.add_argument("out", type=Path, help="the .npz file to write")
    parser.add_argument("--games", type=int, default=7300, help="games between strong bots")
    parser.add_argument("--matches", type=int, default=120, help="matches between plain bots")
    parser.add_argument("--hands", type=int, default=300_000, help="hands between the models")
    settings, lot = parser.parse_args(), np.random.default_rng(0)
    strong = strong_matches(settings.games)
    model = with_critic(fitted_model(MODEL_VERSION), strong, lot)
    model = with_values(model, strong, plain_matches(settings.matches), settings.hands, lot)
    arrays = model._asdict() | {f"layer_{n}": layer for n, layer in enumerate(model.layers)}
    del arrays["layers"]
    np.savez(settings.out, allow_pickle=False, **arrays)


if __name__ == "__main__":
    main()
