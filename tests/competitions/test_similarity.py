from arena.competitions.positions import Sample, positions, samples
from arena.competitions.similarity import NO_MOVE, Lead, Submission, file_digests, leads
from arena.seating.questioning import table_at
from arena.workbench.new import new_bot
from tests.end_to_end.docs.guides import blocks
from tools.choose_positions import files_of, moves_of, sample_sources

SAMPLE = Sample("the sample", frozenset("s"), bytes([9] * 100))


def entry(bot, moves, files=None):
    """Its team is the first letter of its name."""
    return Submission(bot, bot[0], frozenset(files or [bot]), bytes(moves))


def found(*entries):
    return leads(entries, [SAMPLE])


def test_files_are_the_same_whatever_they_are_called_and_however_their_lines_end():
    original = {"bot.py": b"a\nb\n", "data.json": b"{}"}
    renamed = {"x.py": b"a\r\nb\r\n", "y/z": b"{}", "y/__init__.py": b"", "bot.toml": b"main=..."}
    assert file_digests(original) == file_digests(renamed)
    assert file_digests(original) != file_digests(original | {"data.json": b"[]"})


def test_copies_are_listed_once_by_the_strongest_lead():
    assert found(entry("a", [1] * 100, "f"), entry("b", [1] * 100, "f"), entry("c", [2] * 100)) == [
        Lead("same_files", ["a", "b"])
    ]
    assert found(entry("a", [1] * 100, "f"), entry("b", [1] * 100, "f"), entry("c", [1] * 100)) == [
        Lead("same_files", ["a", "b"]),
        Lead("same_moves", ["a", "b", "c"], "", 100, 100),
    ]


def test_moves_are_nearly_the_same_up_to_one_in_twenty():
    near, far = entry("b", [1] * 95 + [2] * 5), entry("c", [3] * 6 + [1] * 94)
    assert found(entry("a", [1] * 100), near, far) == [
        Lead("nearly_same_moves", ["a", "b"], "", 95, 100)
    ]


def test_bots_like_a_sample_are_listed_with_it_and_not_with_each_other():
    edited = [entry(name, [9] * 98 + [1] * 2) for name in "cd"]
    assert found(entry("a", b"", "s"), entry("b", SAMPLE.moves), *edited) == [
        Lead("same_files", ["a"], "the sample"),
        Lead("same_moves", ["b"], "the sample", 100, 100),
        Lead("nearly_same_moves", ["c", "d"], "the sample", 98, 100),
    ]


def test_one_teams_bots_are_no_lead():
    assert (
        found(entry("a1", [1] * 100, "f"), entry("a2", [1] * 100, "f"), entry("a3", [1] * 99)) == []
    )


def test_a_slow_bot_is_compared_as_far_as_it_got_and_failures_show_nothing():
    assert found(entry("a", [1] * 100), entry("b", [1] * 40), entry("c", [1] * 29)) == [
        Lead("same_moves", ["a", "b"], "", 40, 40)
    ]
    assert found(entry("a", [NO_MOVE] * 100), entry("b", [NO_MOVE] * 100)) == []


def test_what_is_recorded_of_the_samples_is_current(tmp_path):
    advice = "Run python -m tools.choose_positions."
    sources = list(sample_sources(tmp_path))
    recorded = [(sample.name, sample.files) for sample in samples()]
    assert recorded == [(name, files_of(path)) for name, path in sources], advice
    # `simple` breaks ties by chance, so this also shows that a position's seed is fixed.
    [simple] = [sample for sample in samples() if sample.name.endswith("simple")]
    assert moves_of("simple", positions()) == simple.moves, advice
    for number, position in enumerate(positions()):
        legal = table_at(position).game.hand.legal_moves()
        assert all(sample.moves[number] in legal for sample in samples())


def test_no_sample_is_taken_for_another():
    distinct = {sample.name: sample.moves for sample in samples() if "a bot in" not in sample.name}
    assert leads([Submission(n, n, frozenset([n]), m) for n, m in distinct.items()], []) == []


def test_students_who_only_followed_the_tutorial_are_no_lead_against_each_other(tmp_path):
    versions = [block.text for block in blocks("tutorial.md") if block.file_name == "mine/bot.py"]
    assert versions
    new_bot(folder := tmp_path / "mine", "python")

    def handed_in(team, text):
        (folder / "bot.py").write_text(text)
        return Submission(team, team, files_of(folder), moves_of(folder, positions()))

    for text in versions:
        pasted, retyped = handed_in("a", text.strip()), handed_in("c", f"# Mine\n{text}")
        entries = [pasted, pasted._replace(bot="b", team="b"), retyped]
        assert leads(entries, samples()) == [
            Lead("same_files", ["a", "b"], "a bot in docs/tutorial.md"),
            Lead("same_moves", ["c"], "a bot in docs/tutorial.md", 120, 120),
        ]
