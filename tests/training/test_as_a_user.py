"""The example, the manual and the optional extras, each as someone would meet them."""

import json
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from arena.sdk.engine import decide
from arena.sdk.loading import BotMaker
from arena.training import MOVE_COUNT, OBSERVATION_SIZE, SeededGame

ROOT = Path(__file__).parents[2]
SNIPPETS = re.findall(r"```python\n(.*?)```", (ROOT / "docs/training.md").read_text("utf-8"), re.S)


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, cwd=ROOT)


def without(modules, code):
    return python("-c", f"import sys; sys.modules.update(dict.fromkeys({modules})); {code}")


def standings(*arguments):
    played = python("-m", "arena", "play", *arguments, "--seed", "1", "--json")
    assert played.returncode == 0, played.stderr
    return {row["bot"]: row for row in json.loads(played.stdout)["standings"]}


def test_the_bot_for_stable_baselines_makes_the_best_legal_move_of_its_network(tmp_path):
    example = runpy.run_path(shutil.copy(ROOT / "docs/examples/sb3_bot.py", tmp_path))
    rng, saved = np.random.default_rng(1), {}
    values = observations = rng.normal(size=(50, OBSERVATION_SIZE))
    for name, size, then in [
        ("mlp_extractor.policy_net.0", 64, np.tanh),
        ("mlp_extractor.policy_net.2", 64, np.tanh),
        ("action_net", MOVE_COUNT, np.positive),
    ]:
        weights, bias = rng.normal(size=(size, values.shape[1])), rng.normal(size=size)
        saved |= {f"{name}.weight": weights, f"{name}.bias": bias}
        values = then(values @ weights.T + bias)
    np.savez(tmp_path / "weights.npz", **saved)
    bot, all_but_best = example["Trained"](), values < values.max(axis=1, keepdims=True)
    bot.setup()
    assert list(bot.choose_batch(observations, all_but_best)) == list(values.argsort()[:, -2])


@pytest.mark.slow
def test_the_example_trains_a_bot_that_beats_simple(tmp_path):
    trained = python("docs/examples/train_policy.py", tmp_path / "trained")
    assert trained.returncode == 0, trained.stderr
    wins, _, _, forfeits = re.search(r"policy_bot((?: +\d+){4})", trained.stdout)[1].split()
    assert int(wins) > 100 and forfeits == "0"


@pytest.mark.slow
def test_openspiel_plays_through_the_arena_with_no_forfeit():
    rows = standings("openspiel", "simple", "--games", "6")
    assert [(row["games"], row["forfeits"]) for row in rows.values()] == [(6, 0), (6, 0)]


@pytest.mark.parametrize("number", range(8))
def test_the_manuals_code_runs(number):
    assert len(SNIPPETS) == 8
    if "sb3" in SNIPPETS[number]:
        pytest.importorskip("sb3_contrib")
    names = {}
    exec(SNIPPETS[number], names)
    if "Mine" in names:
        game = SeededGame(0)
        assert decide(BotMaker(names["Mine"]).new_bot(0), game.view())[0] in game.legal_moves()


def test_the_package_imports_only_what_an_uploaded_bot_has():
    listed = python(
        "-c",
        "import sys, numpy; had = set(sys.modules); import arena.training;"
        "print(*set(sys.modules) - had)",
    )
    names = [name.split(".") for name in listed.stdout.split()]
    needed = {".".join(n[:2]) for n in names if n[0] not in {"numpy", *sys.stdlib_module_names}}
    assert needed == {
        *("arena", "arena.champion", "arena.kernel", "arena.sdk", "arena.training"),
        *("referee", "referee.gin"),
    }


def test_the_openspiel_sample_names_its_extra():
    code = "from arena.sdk.loading import load, Path; load(Path('sample_bots/openspiel.py'))"
    last = without(["pyspiel"], code).stderr.splitlines()[-1]
    assert "BrokenBot: openspiel.py needs OpenSpiel" in last
    assert "pip install 'gin-arena[openspiel]'" in last


@pytest.mark.parametrize(
    ("extra", "library", "module"),
    [
        ("pettingzoo", "pettingzoo", "arena.training.environment"),
        ("gymnasium", "gymnasium", "arena.gym"),
        ("sb3", "stable_baselines3", "arena.gym.sb3"),
    ],
)
def test_an_environment_names_its_extra(extra, library, module):
    failed = without([library], f"import {module}")
    assert f"pip install 'gin-arena[{extra}]'" in failed.stderr.splitlines()[-1]
