"""Knockout and Swiss tournaments on a bare Redis, with the real planners and made-up games."""

import csv
import io

import pytest

from arena.cli.competition import show
from arena.errors import ArenaError
from arena.presenters.rounds import outcome
from arena.proto_json import as_document
from arena.server.competitions import creating, entering
from arena.server.results import exports, standings
from arena.server.results.brackets import rounds_of
from arena.server.rulings import corrections, undoing, voiding
from arena.server.store import backup
from arena.v1.arena_pb2 import Creation
from arena.v1.things_pb2 import Competition
from tests.server.service.graded_class import GradedClass
from tests.server.store.test_scripts import store, url  # noqa: F401

STRENGTHS = {"ann": 60, "bea": 50, "cat": 80, "dot": 40, "eve": 70}


@pytest.fixture
def course(store):  # noqa: F811
    course = GradedClass(store)
    course.enrol("Eli")
    for member, bot in zip(("Ada", "Ben", "Cyd", "Dee", "Eli"), STRENGTHS, strict=True):
        course.upload(member, bot, STRENGTHS[bot])
    return course


def begin(course, style, *bots, **terms):
    created = course.create(*(bots or STRENGTHS), format=style, **terms)
    course.reach_deadline()
    course.step()
    return created


def story(rounds):
    return [
        [f"{p.sides[0].bot}-{p.sides[1].bot} {p.winner} {p.decided_by}".strip() for p in r.pairings]
        for r in rounds
    ]


def test_a_knockout_has_a_bracket_places_and_a_winner(course, capsys):
    assert begin(course, "knockout").estimate.matches == 4
    assert course.results().winner == ""
    course.run()
    found = course.results()
    assert story(found.rounds) == [
        ["ann- ann bye", "dot-eve eve games", "bea- bea bye", "cat- cat bye"],
        ["ann-eve eve games", "bea-cat cat games"],
        ["eve-cat cat games"],
    ]
    places = {"cat": 1, "eve": 2, "ann": 3, "bea": 3, "dot": 5}
    assert [(row.bot, row.rank) for row in found.standings] == list(places.items())
    assert {grade.bot: grade.rank for grade in course.grades().values()} == places
    document = as_document(found)
    assert (document["winner"], document["rounds"][-1]["name"]) == ("cat", "Final")
    show(found, as_json=False)
    assert "cat won cup, beating eve 12–8 in the final." in capsys.readouterr().out


def test_a_level_knockout_match_gets_deciders_and_then_goes_to_the_higher_seed(course):
    begin(course, "knockout", "bea", "house")
    assert course.run()["bea"] == 20 + 5 * 2
    assert story(course.results().rounds) == [["bea-house bea seed"]]


def test_only_the_given_matches_show_in_the_rounds(course):
    begin(course, "knockout", "ann", "bea", "cat", "dot")
    course.run()
    cup = course.store.competitions.get("cup")
    assert story(rounds_of(course.store, cup, only=[1])) == [
        ["ann-dot ann games", "bea-cat"],
        ["ann-"],
    ]


def test_a_swiss_round_stays_out_until_the_one_before_it_is_given(course):
    begin(course, "swiss", "ann", "bea", "cat", "dot")
    course.run()
    cup = course.store.competitions.get("cup")
    assert story(rounds_of(course.store, cup, only=[1])) == [["ann-cat cat games", "bea-dot"]]
    assert story(rounds_of(course.store, cup, only=[1, 2]))[1] == ["bea-cat", "ann-dot"]


def test_a_voided_match_is_replayed_with_what_followed_and_the_void_can_be_undone(course):
    begin(course, "knockout", "ann", "bea", "cat", "dot")
    course.run()
    before = story(course.results().rounds)
    void = voiding.void_match(course.store, course.admin, 2, "A faulty worker")
    assert (course.results().competition.state, course.results().winner) == ("running", "")
    course.strengths["bea", 1] = 90
    course.run()
    assert story(course.results().rounds)[1] == ["ann-bea bea games"]
    undoing.undo(course.store, course.admin, void.id)
    assert not course.run()
    assert (story(course.results().rounds), course.results().winner) == (before, "cat")


def test_an_undone_disqualification_gives_the_bot_its_match_back(course):
    begin(course, "knockout", "ann", "bea", "cat", "dot")
    ruling = corrections.disqualify(course.store, course.admin, "cat", "cup", "Copied")
    course.run()
    assert story(course.results().rounds) == [
        ["ann-dot ann games", "bea-cat bea disqualification"],
        ["ann-bea ann games"],
    ]
    undoing.undo(course.store, course.admin, ruling.id)
    course.run()
    assert course.results().winner == "cat"


def test_a_swiss_tournament_ranks_by_points_and_survives_a_backup(course, capsys):
    assert begin(course, "swiss").estimate.matches == 6
    course.run()
    found = course.results()
    assert story(found.rounds) == [
        ["ann-cat cat games", "bea-dot bea games", "eve- eve bye"],
        ["bea-cat cat games", "eve-ann eve games", "dot- dot bye"],
        ["cat-dot cat games", "eve-bea eve games", "ann- ann bye"],
    ]
    assert outcome(found) == "cat won cup with 3 of 3 points, on a tie-break."
    rows = csv.DictReader(
        exports.standings_csv(course.store, course.admin, "cup").decode("utf-8-sig").splitlines()
    )
    assert [(row["bot"], row["match_points"], row["tie_break"]) for row in rows] == [
        ("cat", "3.0", "opponents_points"),
        ("eve", "3.0", ""),
        ("bea", "1.0", "opponents_points"),
        ("ann", "1.0", "opponents_points"),
        ("dot", "1.0", ""),
    ]
    show(found, as_json=False, more=True)
    assert "Opponents" in capsys.readouterr().out

    saved = io.BytesIO(b"".join(backup.back_up(course.store)))
    course.store.redis.flushdb()
    backup.restore(course.store, saved)
    assert course.results() == found


@pytest.mark.parametrize(
    ("entrants", "sentence"),
    [
        (("ann", "cat"), "cat won cup with 70.0% of the score."),
        (("bea", "house"), "bea and house share first place in cup."),
    ],
)
def test_a_round_robin_says_who_won(course, entrants, sentence):
    begin(course, "round-robin", *entrants)
    course.run()
    assert outcome(course.results()) == sentence
    assert course.results().winner == ("cat" if "won" in sentence else "")


def test_a_knockout_is_seeded_from_a_finished_tournament(course):
    final = Creation(competition=Competition(name="final", format="knockout"), top=3)
    final.from_tournament = "cup"
    begin(course, "round-robin")
    with pytest.raises(ArenaError, match="Only a finished tournament"):
        creating.create_tournament(course.store, course.admin, final)
    course.run()
    course.store.competitions.change("cup", lambda cup: setattr(cup, "hidden", True))
    with pytest.raises(ArenaError, match="are hidden"):
        creating.create_tournament(course.store, course.admin, final)
    course.store.competitions.change("cup", lambda cup: setattr(cup, "hidden", False))
    creating.create_tournament(course.store, course.admin, final)
    rounds = standings.results(course.store, course.admin, "final").rounds
    assert story(rounds) == [["cat- cat bye", "eve-ann"], ["cat-"]]


@pytest.mark.parametrize(
    ("style", "terms", "complaint"),
    [
        ("knockout", {"against": ["house"]}, "cannot have fixed opponents"),
        ("knockout", {"pass_against": "house"}, "cannot be graded"),
        ("swiss", {"graded": True}, "cannot be graded"),
        ("knockout", {"swiss_rounds": 2}, "Only a Swiss"),
        ("swiss", {"swiss_rounds": 13}, "at most 12 rounds"),
        ("swiss", {"swiss_rounds": 6}, "after 5 rounds"),
    ],
)
def test_terms_that_make_no_sense_are_refused(course, style, terms, complaint):
    with pytest.raises(ArenaError, match=complaint):
        course.create(*STRENGTHS, format=style, **terms)


def test_a_withdrawn_bot_gives_a_walkover_and_no_team_enters_late(course):
    begin(course, "swiss", "ann", "bea", "cat", "dot")
    with pytest.raises(ArenaError, match="round by round"):
        course.extend("Ada")
    entering.leave(course.store, course.admin, "cup", "tournament", "cat")
    course.run()
    assert story(course.results().rounds) == [
        ["ann-cat ann walkover", "bea-dot bea games"],
        ["ann-bea ann games", "dot- dot bye"],
    ]
