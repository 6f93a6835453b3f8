"""Setting and editing an assignment, by command and by form, with made-up games."""

from html.parser import HTMLParser

import pytest

from arena.server.competitions import entering
from referee.wire import decode_rules
from tests.server.store.test_scripts import store, url  # noqa: F401
from tests.server.web.site_only import serving
from tests.server.web.test_staff_pages import Course, said
from tools.harness.command import refusal, run_here
from tools.harness.waiting import eventually

BEATS = """\
title = "Project 2"
brief = "Beat them."
[[marks]]
beat = "HOUSE"
share = 0.4
points = 40
fail = 5
[[marks]]
beat = "other"
share = 0.7
points = 20
"""
RANK = "[[marks]]\nrank = [30, 10]\n"
LATE = '[late]\nallowed = "50h"\nevery = "100m"\npenalty = 0.07\nfree_days = 2\n'
EDIT = "/staff/competitions/cup/edit"


class Lecturer(Course):
    @property
    def cup(self):
        return self.store.competitions.get("cup")

    def command(self, verb, *options, scheme=""):
        (self.folder / "scheme.toml").write_text(scheme)
        words = "tournament", verb, "cup", *options, *["--scheme", "scheme.toml"] * bool(scheme)
        return run_here(self.folder, *words, url=self.api, token=self.token("admin"))

    def does(self, verb, *options, scheme=""):
        done = self.command(verb, *options, scheme=scheme)
        assert done.returncode == 0, done.stderr
        return " ".join(done.stdout.split())

    def finish(self):
        self.reach_deadline()
        self.run()

    def points(self):
        return [row.points for row in self.grades().values() if row.HasField("points")]

    def send(self, path, **typed):
        """The page's form as a browser without JavaScript would send it."""
        return self.ask(path, _Form(self.ask(path).text, path).values | typed)


class _Form(HTMLParser):
    def __init__(self, page, action):
        super().__init__()
        self.values, self.name = {}, ""
        self.feed(page.split(f'action="{action}"')[1].split("</form>")[0])

    def handle_starttag(self, tag, attributes):
        has = dict(attributes)
        self.name = has["name"] if tag in ("select", "textarea") else self.name
        if tag == "input" and (has.get("type") != "checkbox" or "checked" in has):
            self.values[has["name"]] = has.get("value", "on")
        elif tag == "option" and ("selected" in has or self.name not in self.values):
            self.values[self.name] = has["value"]

    def handle_data(self, text):
        if self.lasttag == "textarea":
            self.values.setdefault(self.name, text.strip())


@pytest.fixture
def course(store, tmp_path):  # noqa: F811
    course = Lecturer(store)
    course.folder = tmp_path
    for member, strength in ("Ada", 90), ("Ben", 55), ("Cyd", 15):
        course.upload(member, member.lower(), strength)
    with serving(store) as (course.web, course.api):
        yield course


def test_a_scheme_plays_only_its_games_and_new_points_need_no_more(course):
    told = course.does("create", "--deadline", "1h", scheme=BEATS)
    assert "out of 60" in told and "At most 1% of bots" in told and "Elo" not in told
    course.finish()
    assert (course.cup.title, course.cup.state) == ("Project 2", "finished")
    assert course.points() == [60, 40, 5, 0]
    assert not any(row.HasField("rank") for row in course.grades().values())
    played = course.results().games

    course.does("edit", scheme=BEATS.replace("= 20", "= 2.5"))
    course.does("edit", "--points", "no_entry=1")
    course.run()
    assert course.points() == [42.5, 40, 5, 1]
    assert said(course.send(EDIT, points_1=10, brief="Done.")) == "cup has been changed."
    assert course.points() == [12.5, 10, 5, 1]
    assert (course.cup.state, course.results().games) == ("finished", played)
    assert [ruling.action for ruling in course.results().rulings] == ["edit"] * 3

    before = course.cup
    for options, scheme, cause in [
        (["--games", "7"], "", "its number of games can no longer"),
        (["--deadline", "2d"], "", "tournament extend"),
        (["--no-graded"], "", "being graded or not"),
        (["ada", "ben"], "", "its entrants"),
        ([], BEATS.replace("0.7", "0.6"), "It has 0.4 against house, 0.7 against other"),
        ([], BEATS + RANK, "do not play each other"),
        ([], BEATS + LATE, "takes late work"),
        ([], "", "Give something to change"),
    ]:
        assert cause in refusal(course.command("edit", *options, scheme=scheme))
    assert course.cup == before


def test_the_short_flags_write_a_scheme_with_a_ranking(course):
    flags = "--pass-against", "house", "--points", "pass=10,fail=2", "--games", "20"
    course.does("create", "--deadline", "1h", *flags)
    course.does("edit", "--pass-mark", "0.7")
    course.finish()
    assert course.points() == [10, 2, 2, 0]
    course.does("edit", scheme='[[marks]]\nbeat = "house"\nshare = 0.7\npoints = 1\n' + RANK)
    assert course.points() == [31, 20, 10, 0]


def test_before_it_begins_anything_changes_and_the_rest_stays(course):
    course.does("create", "--deadline", "2d", "--hidden", "--rule", "target=50", "--bank", "9")
    entering.join(course.store, course.caller("Ada"), "cup", "tournament", "ada")
    before = course.cup
    assert "nothing was changed" in course.does("edit", "--games", "8", "--dry-run")
    assert "no bot" in refusal(course.command("edit", scheme=BEATS.replace("other", "nobody")))
    assert course.cup == before

    changes = "--no-hidden", "--rule", "gin_bonus=20", "--move-time", "2", "--deadline", "1d"
    course.does("edit", *changes, scheme=BEATS + RANK)
    cup, rules = course.cup, decode_rules(course.cup.rules)
    assert (rules.target, rules.gin_bonus, cup.clock.move_time, cup.clock.bank) == (50, 20, 2, 9)
    assert cup.graded and cup.one_per_member and not cup.hidden
    assert cup.deadline.seconds < before.deadline.seconds and cup.created_at == before.created_at
    assert [entry.bot for entry in course.store.competitions.entries("cup").all()] == ["ada"]
    course.does("edit", "--deadline", "3d", "--allow-remote")
    assert [ruling.action for ruling in course.results().rulings] == ["edit", "extend"]

    course.does("edit", "cyd", "ben", "--no-graded", "--format", "knockout")
    assert course.cup.seeds == ["cyd", "ben"] and not course.cup.HasField("scheme")
    course.does("edit", "--everyone", "--format", "round-robin", "--games", "20", scheme=RANK)
    course.finish()
    assert course.points() == [30, 20, 10, 0]


def test_grading_an_open_tournament_does_not_drop_a_remote_entry_unasked(course):
    course.does("create", "--deadline", "1h")
    course.store.bots.change("ben", lambda bot: setattr(bot, "kind", "remote"))
    course.store.bots.change("ben", lambda bot: bot.connected_at.GetCurrentTime())
    assert "ben is remote" in refusal(course.command("edit", scheme=RANK))
    course.does("edit", "--allow-remote", scheme=RANK)
    assert course.grades()["Ben"].bot == "ben"


def test_the_form_sets_an_assignment_with_several_marks_and_a_late_rule(course):
    typed = {"name": "cup", "brief": "One\r\n" + "é" * 19_000, "deadline": "2035-07-01T12:00"}
    typed |= {"beat_1": "house", "points_1": 40, "beat_3": "other", "share_3": 70, "points_3": 20}
    typed |= {"first": 30, "last": 10, "late_days": 3, "penalty": 10, "fail_1": 15}
    for wrong, cause in [
        ({"deadline": ""}, "give a deadline"),
        ({"points_1": ""}, "Give the points for beating house"),
        ({"beat_1": ""}, "Choose the bot"),
        ({"fail_1": 41}, "40 points for the best result and 41 for the worst"),
        ({"share_3": 100}, "below 100%"),
        ({"first": "many"}, "The points for the first place must be a number"),
        ({"late_days": ""}, "how many days"),
        ({"penalty": ""}, "Give the penalty"),
    ]:
        answer = course.send("/staff/new-assignment", **typed | wrong)
        assert cause in said(answer) and 'name="points_3" value="20"' in answer.text
    assert said(course.send("/staff/new-assignment", **typed)) == "cup has been created."
    scheme = course.cup.scheme
    marks = [(mark.beat, mark.share, mark.points, mark.least) for mark in scheme.marks]
    assert marks == [("house", 0.55, 40, 15), ("other", 0.7, 20, 0), ("", 0, 30, 10)]
    late = scheme.late
    assert (late.allowed_seconds, late.every_seconds, late.penalty) == (259_200, 86_400, 0.1)
    assert scheme.ranked and scheme.brief.startswith("One\né")
    course.send(EDIT, first="", last="", late_days="", penalty="", fail_1="", fail_2=5)
    assert [mark.least for mark in course.cup.scheme.marks] == [0, 5]
    assert not course.cup.scheme.ranked and not course.cup.scheme.HasField("late")


@pytest.mark.parametrize("scheme", ["", RANK + BEATS.split("\n", 2)[2] + LATE])
def test_saving_the_form_as_it_stands_changes_nothing(course, scheme):
    terms = "--rules", "classic", "--rule", "target=50", "--walkover-after", "100", "--luck", "show"
    course.does("create", "--deadline", "1h", "--games", "2", *terms, scheme=scheme)
    for step in lambda: None, course.finish:
        step()
        before = course.cup
        assert said(course.send(EDIT)) == "cup has been changed."
        assert course.cup == before


def test_an_assignment_can_begin_at_once_with_what_has_been_uploaded(course):
    typed = {"name": "cup", "beat_1": "house", "points_1": "10"}
    assert "Either give a deadline" in course.send("/staff/new-assignment", **typed).text
    course.send("/staff/new-assignment", **typed, share_1="40", at_once="on")
    eventually(lambda: course.run() or course.cup.state == "finished")
    assert course.points() == [10, 10, 0, 0]
