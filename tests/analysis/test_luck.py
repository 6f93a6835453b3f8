from hashlib import sha256
from itertools import islice, permutations
from pathlib import Path

import numpy as np
import pytest

from arena import analysis
from arena.analysis.adjustments import adjust, check_adjustment
from arena.analysis.luck import MODEL_VERSION, MODEL_VERSIONS, chances, game_luck, luck_by_hand
from arena.analysis.trajectory import recorded_trajectory
from arena.replays.files import read_replays
from arena.replays.format import MatchFacts, Player, expand
from arena.replays.playback import BadReplay
from arena.sdk import Rules
from referee.clock import Clock
from referee.v1.game_pb2 import ENDING_LEFT, GameRecord
from tests.analysis.games import EXPERT
from tools.harness.adjusted_games import played

FROZEN = Path(__file__).parents[1] / "frozen" / "format-1" / "replays.jsonl.gz"
# Stored adjustments name their model. If these figures change, add a new version: edit none.
VERSIONS = {
    "2": ("3a763919d61cc9dc", [-0.323037, -0.136654, -0.71343]),
    "3": ("84b681fdf1c2034d", [-0.09319, -0.099, -0.875631]),
}


def frozen_lucks(version=MODEL_VERSION):
    games = (replay for replay in read_replays(FROZEN) if len(replay["hands"]) > 3)
    adjusted = {"adjustment": {"model": version}}
    return [sum(luck_by_hand(replay | adjusted)) for replay in islice(games, 4)]


def replay_of(rules, record):
    return expand(MatchFacts("0", (Player(name="a", version=1),) * 2, rules, Clock()), record)


@pytest.mark.parametrize("version", sorted({*VERSIONS, *MODEL_VERSIONS}))
def test_the_results_change_only_with_the_version(version):
    digest, lucks = VERSIONS[version]
    weights = (Path(analysis.__file__).parent / "luck_models" / f"{version}.npz").read_bytes()
    assert sha256(weights).hexdigest()[:16] == digest
    assert frozen_lucks(version) == pytest.approx(lucks, abs=1e-5)


def test_a_game_is_checked_and_shown_by_the_model_that_adjusted_it():
    (record,) = played(Rules(), 1, EXPERT)
    for version, other in permutations(MODEL_VERSIONS, 2):
        adjust(Rules(), record, version)
        replay = replay_of(Rules(), record)
        assert check_adjustment(replay)
        shown = sum(chance.luck for hand in chances(replay) for chance in hand)
        assert shown == pytest.approx(replay["adjustment"]["luck"][0], abs=1e-5)
        replay["adjustment"]["model"] = other
        with pytest.raises(BadReplay, match="its cards and moves give"):
            check_adjustment(replay)


def test_a_machine_that_rounds_differently_finds_the_same_luck(monkeypatch):
    here, solve, lot = frozen_lucks(), np.linalg.solve, np.random.default_rng(0)
    monkeypatch.setattr(
        np.linalg, "solve", lambda a, b: solve(a, b) * lot.normal(1, 1e-7, np.shape(b))
    )
    elsewhere = frozen_lucks()
    assert elsewhere != here
    assert elsewhere == pytest.approx(here, abs=1e-5)


@pytest.mark.parametrize("preset", ["standard", "oklahoma", "hollywood"])
def test_a_record_its_replay_and_its_graph_have_the_same_luck(preset):
    rules = Rules.preset(preset)
    (record,) = played(rules, 1, "heuristic")
    replay = replay_of(rules, record)
    graph, by_hand = chances(replay), luck_by_hand(replay)
    assert game_luck(rules, record, MODEL_VERSION) == pytest.approx(sum(by_hand))
    assert [sum(chance.luck for chance in hand) for hand in graph] == pytest.approx(by_hand)
    assert graph[-1][-1].winning == (replay["winner"] == 0)
    for hand, recorded in zip(graph, replay["hands"], strict=True):
        for move, chance in zip(["deal", *recorded["moves"]], hand, strict=True):
            assert 0 <= chance.winning <= 1
            assert move in ("deal", "stock") or not chance.luck


def test_the_graph_moves_mostly_by_luck():
    """Or a chance would belong to the wrong move or the wrong seat."""
    replays = [replay_of(Rules(), record) for record in played(Rules(), 4)]
    winning, luck = np.hstack([np.vstack(chances(replay)).T for replay in replays])
    follows = np.ones(len(luck) - 1, bool)
    follows[np.cumsum([sum(len(h["moves"]) + 1 for h in r["hands"]) for r in replays])[:-1] - 1] = 0
    assert np.corrcoef(np.diff(winning)[follows], luck[1:][follows])[0, 1] > 0.8


def test_a_forfeit_keeps_the_luck_that_the_game_had_up_to_then():
    (record,) = played(Rules(), 1)
    graph = chances(replay_of(Rules(), record))
    before = sum(chance.luck for hand in graph[:2] for chance in hand)
    for moves in (0, 3, 4, 5, 6):
        cut = GameRecord(secret=record.secret, nonces=record.nonces, ending=ENDING_LEFT, winner=1)
        cut.hands.extend(record.hands[:2])
        cut.hands.add(moves=record.hands[2].moves[:moves])
        so_far = before + sum(chance.luck for chance in graph[2][: moves + 1])
        assert game_luck(Rules(), cut, MODEL_VERSION) == pytest.approx(so_far, abs=1e-6)


def test_a_walkover_has_no_luck():
    assert game_luck(Rules(), GameRecord(), MODEL_VERSION) == 0


def test_leaving_out_the_choices_leaves_the_deals_and_draws():
    (record,) = played(Rules(), 1)
    steps = recorded_trajectory(Rules(), record, swapped=True).steps
    fewer = recorded_trajectory(Rules(), record, swapped=True, choices=False).steps
    assert fewer.tolist() == steps[steps["move"] < 0].tolist()
