"""Pass marks, extensions, frozen teams and grades, through the service and the planners."""

import io
import math

import pytest

from arena.competitions.elo import precision
from arena.errors import ArenaError, Forbidden
from arena.server.competitions import entering
from arena.server.competitions.applying import apply
from arena.server.grading import exporting, grades
from arena.server.home.entry_report import entry_report
from arena.server.people import members, teams
from arena.server.rulings import corrections, undoing, voiding
from arena.server.scheduling.actions import EnterLate, Finish
from arena.server.store import backup, keys
from arena.server.store.migrations import migrate
from arena.v1.grading_pb2 import GradesRequest
from tests.server.service.graded_class import GradedClass
from tests.server.store.test_scripts import store, url  # noqa: F401

NOTHING = ("", 0, 0, "no_entry")


@pytest.fixture
def course(store):  # noqa: F811
    course = GradedClass(store)
    course.upload("Ada", "ada", 80)
    course.upload("Ben", "ben", 60)
    course.upload("Cyd", "cyd", 20)
    return course


@pytest.fixture
def finished(course):
    course.create(pass_against="house")
    course.reach_deadline()
    course.run()
    return course


def join(course, member, bot):
    return entering.join(course.store, course.caller(member), "cup", "tournament", bot)


def counting(course, member):
    (found,) = entry_report(course.store, course.caller(member)).tournaments
    return [(player.name, player.version) for player in found.counts], found.open


def test_only_bots_near_the_mark_play_on_and_that_does_not_tilt_the_ranking(course):
    course.upload("Dee", "copy", 50)
    estimate = course.create(pass_against="house", against=["house"]).estimate
    assert (estimate.games, estimate.precision) == (480, round(precision(20), 1))
    course.reach_deadline()
    course.run()
    rows = course.grades().values()
    assert [(row.verdict, row.pass_games, row.pass_share) for row in rows] == [
        ("pass", 100, 0.8),
        ("pass", 400, 0.6),
        ("fail", 100, 0.2),
        ("borderline", 3200, 0.5),
    ]
    assert course.table() == [
        ("ada", 1, 20, 0.8),
        ("ben", 2, 20, 0.6),
        ("copy", 3, 20, 0.5),
        ("cyd", 4, 20, 0.2),
    ]
    results = course.results()
    assert results.competition.state == "finished"
    assert results.games == results.competition.scheduled_games == 3880


def test_before_the_deadline_grades_say_who_is_missing(course):
    course.enrol("Gone")
    members.remove(course.store, course.admin, "Gone")
    teams.create(course.store, course.admin, "Pair", ["Ben", "Cyd"])
    course.create(pass_against="house")
    assert course.summary() == {
        "Ada": ("ada", 1, 0, ""),
        "Ben": ("cyd", 1, 0, ""),
        "Cyd": ("cyd", 1, 0, ""),
        "Dee": NOTHING,
    }
    assert counting(course, "Ben") == ([("cyd", 1)], True)


@pytest.mark.parametrize("graded", [True, False])
def test_a_staff_bot_moves_no_grade(course, graded):
    course.upload("Tess", "model", 95)
    course.create("ada", "ben", "model", graded=graded)
    course.reach_deadline()
    course.run()
    rows = course.grades()
    assert [(row.rank, row.share) for row in (rows["Ada"], rows["Ben"])] == [(1, 0.7), (2, 0.3)]
    assert "Tess" not in rows and not any(row.HasField("verdict") for row in rows.values())
    assert [row[0] for row in course.table()] == ["model"] * (not graded) + ["ada", "ben"]


@pytest.mark.parametrize(
    ("terms", "complaint"),
    [
        *(({"pass_against": "house", "pass_mark": m}, "between 0") for m in (0, 1, 50, math.nan)),
        ({"pass_mark": 0.4}, "needs a reference"),
        ({"pass_against": "ada"}, "a student's bot"),
        ({"pass_against": "nobody"}, "no bot"),
    ],
)
def test_bad_terms_are_refused(course, terms, complaint):
    with pytest.raises(ArenaError, match=complaint):
        course.create(**terms)


def test_the_others_play_while_a_team_has_an_extension(course):
    course.create(pass_against="house")
    course.extend("Cyd")
    course.reach_deadline()
    assert course.run().keys() == {"ada", "ben", "house"}
    assert "not final" in course.results().waiting[-1]
    course.upload("Cyd", "cyd", 90)
    course.upload("Ben", "ben", 99)
    assert counting(course, "Cyd") == ([("cyd", 2)], True)
    assert counting(course, "Ben") == ([("ben", 1)], False)
    course.end_extension("Cyd")
    course.upload("Cyd", "cyd", 1)
    course.run()
    assert course.summary() == {
        "Ada": ("ada", 1, 2, "pass"),
        "Ben": ("ben", 1, 3, "pass"),
        "Cyd": ("cyd", 2, 1, "pass"),
        "Dee": NOTHING,
    }
    assert course.results().competition.state == "finished" and not course.results().waiting


def test_undoing_an_extension_enters_what_the_team_had_at_the_deadline(course):
    course.create(pass_against="house")
    course.extend("Cyd")
    course.reach_deadline()
    course.run()
    course.upload("Cyd", "cyd", 90)
    undoing.undo(course.store, course.admin, course.results().rulings[0].id)
    course.run()
    assert course.summary()["Cyd"] == ("cyd", 1, 3, "fail")


def test_a_tournament_waits_if_its_only_entrants_have_extensions(course):
    course.create("ada", "ben")
    course.extend("Ada"), course.extend("Ben")
    course.reach_deadline()
    assert not course.run()
    course.end_extension("Ada"), course.end_extension("Ben")
    assert course.run() == {"ada": 20, "ben": 20}


@pytest.mark.parametrize("bot", ["cyd", "fresh"])
def test_a_late_entry_replaces_the_old_one_in_a_finished_tournament(finished, bot):
    finished.extend("Cyd")
    finished.upload("Cyd", bot, 90)
    join(finished, "Cyd", bot)
    assert not finished.run() and finished.grades()["Cyd"].verdict == ""
    finished.end_extension("Cyd")
    finished.run()
    assert finished.table() == [(bot, 1, 40, 0.7), ("ada", 2, 40, 0.55), ("ben", 3, 40, 0.25)]
    assert finished.summary()["Cyd"] == (bot, 1 + (bot == "cyd"), 1, "pass")
    results = finished.results()
    assert results.games == results.competition.scheduled_games == 660
    assert not corrections.rebuild(finished.store, finished.admin, "cup").changed


def test_an_extension_that_goes_unused_changes_nothing(finished):
    before = finished.summary(), finished.table()
    finished.extend("Cyd")
    finished.end_extension("Cyd")
    assert not finished.run()
    assert (finished.summary(), finished.table()) == before


def test_a_student_who_enrols_late_can_be_entered(finished):
    finished.enrol("Eve")
    finished.upload("Eve", "eve", 70)
    assert finished.summary()["Eve"] == NOTHING
    finished.end_extension("Eve")
    finished.run()
    assert finished.summary()["Eve"] == ("eve", 1, 2, "pass")


def test_a_chosen_bot_stays_the_entry_until_the_team_chooses_again(course):
    course.create(graded=True)
    join(course, "Cyd", "cyd")
    course.reach_deadline()
    course.run()
    course.extend("Cyd")
    course.upload("Cyd", "scratch", 90)
    assert counting(course, "Cyd") == ([("cyd", 1)], True)
    with pytest.raises(ArenaError, match="has passed"):
        join(course, "Ada", "ada")
    join(course, "Cyd", "scratch")
    course.upload("Cyd", "cyd", 30)
    course.end_extension("Cyd")
    course.run()
    assert [row[0] for row in course.table()] == ["scratch", "ada", "ben"]


def test_a_bot_that_withdrew_fails_and_starts_afresh_only_if_it_joins_again(course):
    course.create(pass_against="house")
    course.reach_deadline()
    course.step()
    entering.leave(course.store, course.caller("Ada"), "cup", "tournament", "ada")
    course.extend("Ada")
    course.end_extension("Ada")
    course.run()
    assert course.summary()["Ada"] == ("ada", 1, 3, "fail")
    course.extend("Ada")
    join(course, "Ada", "ada")
    course.end_extension("Ada")
    course.run()
    assert course.summary()["Ada"] == ("ada", 1, 1, "pass")


def test_plans_that_an_extension_overtakes_are_dropped(finished):
    finished.extend("Dee")
    finished.end_extension("Dee")
    (late,) = finished.planned().actions
    finished.extend("Dee")
    apply(finished.store, late)
    assert isinstance(late, EnterLate) and finished.grades()["Dee"].HasField("extended_until")
    finished.end_extension("Dee")
    finished.step()
    (finish,) = finished.planned().actions
    finished.extend("Dee")
    apply(finished.store, finish)
    assert isinstance(finish, Finish) and finished.results().competition.state == "running"


def test_no_change_of_people_after_the_deadline_moves_a_grade(course):
    store, admin = course.store, course.admin  # noqa: F811
    teams.create(store, admin, "Pair", ["Cyd", "Dee"])
    course.create(pass_against="house")
    course.reach_deadline()
    course.run()
    before, table = course.grades(), course.table()
    teams.leave(store, admin, ["Cyd"])
    teams.create(store, admin, "Later", ["Ada", "Ben", "Cyd"])
    store.competitions.forget_results("cup")
    assert (course.grades(), course.table()) == (before, table)
    members.set_role(store, admin, "Ada", "assistant")
    store.competitions.forget_results("cup")
    del before["Ada"]
    assert (course.grades(), course.table()) == (before, table)


def test_a_team_with_an_extension_cannot_change(finished):
    teams.create(finished.store, finished.admin, "Free", ["Ada"])
    finished.extend("Cyd")
    with pytest.raises(ArenaError, match="has an extension"):
        teams.join(finished.store, finished.admin, "Free", ["Cyd"])
    teams.join(finished.store, finished.admin, "Free", ["Ben"])


def test_a_tournament_of_the_first_release_keeps_its_teams_of_one(finished):
    table = finished.table()
    finished.store.redis.delete(keys.TOURNAMENT_TEAMS)
    finished.store.redis.hset(keys.META, "format", 1)
    migrate(finished.store)
    teams.create(finished.store, finished.admin, "Later", ["Ada", "Ben"])
    finished.store.competitions.forget_results("cup")
    assert finished.table() == table and finished.grades()["Ben"].bot == "ben"


def test_voided_pass_games_are_made_up(finished):
    last = max(finished.store.games.whereabouts([], "ben")[1])
    voiding.void_match(finished.store, finished.admin, last, "The machine was overloaded")
    assert finished.grades()["Ben"].verdict == ""
    assert finished.run() == {"ben": 200, "house": 200}
    assert finished.grades()["Ben"].verdict == "pass"


def test_disqualifications_decide_verdicts(finished):
    corrections.disqualify(finished.store, finished.admin, "ada", "cup", "Copied")
    assert finished.summary()["Ada"] == ("ada", 1, 0, "fail")
    corrections.disqualify(finished.store, finished.admin, "house", "cup", "Broken")
    assert finished.summary()["Cyd"] == ("cyd", 1, 2, "borderline")


def test_a_backup_holds_teams_extensions_and_verdicts(finished):
    finished.extend("Cyd")
    finished.upload("Cyd", "fresh", 90)
    entering.join(finished.store, finished.admin, "cup", "", "fresh")
    finished.end_extension("Cyd")
    finished.run()
    finished.extend("Dee")
    teams.create(finished.store, finished.admin, "Later", ["Ada", "Ben"])
    before, saved = finished.grades(), io.BytesIO(b"".join(backup.back_up(finished.store)))
    finished.store.redis.flushall()
    backup.restore(finished.store, saved)
    assert finished.grades() == before and before["Dee"].HasField("extended_until")


def test_students_can_neither_extend_nor_read_grades(finished):
    ada = finished.caller("Ada")
    for call in (
        lambda: finished.extend("Ada", by="Ada"),
        lambda: grades.grades(finished.store, ada, "cup"),
        lambda: exporting.export(finished.store, ada, GradesRequest(tournament="cup")),
    ):
        with pytest.raises(Forbidden):
            call()


def test_a_gradebook_has_no_grade_that_is_not_yet_decided(course):
    def exported(points):
        asked = GradesRequest(tournament="cup", format="moodle", points=points)
        file = exporting.export(course.store, course.admin, asked)
        rows = (line.split(",") for line in file.csv.splitlines()[1:])
        return {row[0]: float(row[-1]) for row in rows}, " ".join(file.notes)

    verdicts = "pass=10,fail=2,no_entry=0"
    course.create(pass_against="house")
    assert exported(verdicts)[0] == {}
    course.extend("Dee")
    course.reach_deadline()
    course.run()
    given, notes = exported(verdicts)
    assert given == {"Ada": 10, "Ben": 10, "Cyd": 2} and "not decided yet: Dee (00Dee)." in notes
    assert exported("share=100")[0] == {}  # Dee's bot may yet play them all
    course.end_extension("Dee")
    course.run()
    given["Dee"], (now, notes) = 0, exported(verdicts)
    assert now == given and notes.startswith("These points are only in this file.")
    assert exported("") == ({"Ada": 1, "Ben": 1, "Cyd": 0, "Dee": 0}, "")
    assert list(exported("share=100")[0]) == ["Ada", "Ben", "Cyd", "Dee"]


def test_a_gradebook_has_a_line_for_every_student(finished):
    asked = GradesRequest(tournament="cup", format="moodle", points="pass=10,fail=2,no_entry=0")
    assert exporting.export(finished.store, finished.caller("Tess"), asked).csv.splitlines()[
        1:
    ] == [
        "Ada,00Ada,10",
        "Ben,00Ben,10",
        "Cyd,00Cyd,2",
        "Dee,00Dee,0",
    ]
