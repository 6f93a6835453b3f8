import copy
import gzip
import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.errors import ArenaError
from arena.replays.files import find_replay, read_replays
from arena.replays.text import narrate
from arena.replays.verify import verify, verify_file
from tools.harness.command import refusal, run, run_json


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("replays")
    run_json(folder, "play", "simple", "simple", "--games", 3, "--seed", 1, "--out", "a.jsonl")
    return folder / "a.jsonl"


@pytest.fixture
def replay(file):
    return find_replay(file, None)


def put(document, path, value):
    *parents, last = path
    for key in parents:
        document = document[key]
    document[last] = value(document[last]) if callable(value) else value


@pytest.mark.parametrize(
    ("path", "value", "complaint"),
    [
        (["secret"], "00" * 32, "not the one that the referee committed to"),
        (["nonces", 1], "01" * 16, "hand 1 has cards"),
        (["nonces"], [], "two nonces"),
        (["hands", 1, "upcard"], lambda card: "AC" if card != "AC" else "2C", "hand 2 has upcard"),
        (["hands", 0, "stock"], lambda stock: stock[3:], "hand 1 has stock"),
        (["hands", 0, "moves", 0], "stock", "hand 1, move 1: seat 0 answered stock"),
        (["hands", 0, "moves", 1], "fold", "'fold' is not a move"),
        (["hands", 0, "moves"], lambda moves: [*moves, "stock"], "after the hand was over"),
        (["hands", 0, "moves"], lambda moves: moves[:-1], "had not ended"),
        (["hands", 0, "melds"], [[], []], "deadwood when the limit is 10"),
        (["hands", 1, "points"], lambda points: points + 1, "hand 2 has points"),
        (["hands", -1, "deadwood"], [0, 99], "has deadwood"),
        (["hands"], lambda hands: hands[:-1], "stop before the game is over"),
        (["hands"], lambda hands: hands + hands[-1:], "the game was over"),
        (["winner"], lambda winner: 1 - winner, "the result has winner"),
        (["scores", 0], lambda score: score + 1, "the result has scores"),
        (["ending"], "timeout", "the result has ending"),
        (["ending"], "walkover", "the walkover has hands"),
        (["rules", "target"], 500, "stop before the game is over"),
        (["rules", "jokers"], 2, "no rule 'jokers'"),
    ],
)
def test_verify_names_what_was_changed(replay, path, value, complaint):
    verify(replay)
    put(replay, path, value)
    with pytest.raises(ArenaError, match=complaint):
        verify(replay)


def test_a_file_as_people_save_it(file, tmp_path):
    saved = "\ufeff" + file.read_text().replace("\n", "\r\n\r\n")
    (tmp_path / "A.JSONL.GZ").write_bytes(gzip.compress(saved.rstrip().encode()))
    assert list(verify_file(tmp_path / "A.JSONL.GZ")) == list(read_replays(file))


@pytest.mark.parametrize(
    ("name", "damage", "complaint"),
    [
        ("a.jsonl", lambda data: data[:-50], "line 3 is not JSON"),
        ("a.jsonl", lambda data: b"", "has no games"),
        ("a.jsonl", gzip.compress, "rename it to end in .gz"),
        ("a.jsonl", lambda data: data.decode().encode("utf-16"), "not UTF-8"),
        ("a.jsonl", lambda data: data.replace(b'"format":1', b'"format":2'), "Upgrade gin-arena"),
        ("a.jsonl", lambda data: b"[" * 5_000_000, "longer than any game"),
        ("a.jsonl", lambda data: data + data, "twice"),
        ("a.gz", lambda data: gzip.compress(data)[:-20], "cut short"),
    ],
)
def test_a_damaged_file_gets_one_sentence(file, tmp_path, name, damage, complaint):
    (tmp_path / name).write_bytes(damage(file.read_bytes()))
    with pytest.raises(ArenaError, match=complaint):
        list(verify_file(tmp_path / name))


def test_the_commands(file, replay, tmp_path):
    shown = run(file.parent, "replay", "show", file, "--game", replay["id"]).stdout
    assert f"Hand {len(replay['hands'])}:" in shown and "knocks with" in shown
    assert "Cannot read" in refusal(run(tmp_path, "replay", "verify", "missing.jsonl"))


def paths(document, start=()):
    children = document.items() if isinstance(document, dict) else enumerate(document)
    for key, child in children:
        yield (*start, key)
        if isinstance(child, dict | list) and key != "times":
            yield from paths(child, (*start, key))


anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.data(), anything)
def test_a_malformed_replay_is_verified_or_refused_but_never_crashes(file, data, value):
    replay = copy.deepcopy(find_replay(file, None))
    outline = [path for path in paths(replay) if path[0] != "hands" or path[1:2] <= (0,)]
    put(replay, data.draw(st.sampled_from(outline)), value)
    changed = file.with_name("changed.jsonl")
    changed.write_text(json.dumps(replay))
    with suppress(ArenaError):
        assert len(list(verify_file(changed))) == 1
    with suppress(ArenaError):
        assert list(narrate(find_replay(changed, None)))
