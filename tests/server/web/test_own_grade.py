"""A student's grade and practice, on pages and in the terminal. The games are made up."""

# ruff: noqa: F811

import re
from operator import itemgetter

import pytest
from playwright.sync_api import expect

from arena.errors import ArenaError, Forbidden, NotFound, OverLimit
from arena.presenters import competitions
from arena.presenters.own_grade import in_a_terminal
from arena.server.access.limits import CHALLENGES_A_DAY
from arena.server.bots import uploads
from arena.server.competitions import challenges
from arena.server.grading import own_grade, practising
from arena.server.people import members, teams
from arena.server.results import reveals
from arena.server.results.retention import archive_old_games
from arena.server.rulings import corrections, personal
from arena.server.store.transactions import transaction
from arena.v1.feedback_pb2 import PracticeRequest
from arena.v1.review_pb2 import PointsRuling
from referee.seats import seat_of
from referee.v1.game_pb2 import ENDING_TARGET, ENDING_TIMEOUT, GameRecord
from tests.browser import check_page
from tests.server.service.entering_class import course  # noqa: F401
from tests.server.store.test_scripts import store, url  # noqa: F401
from tests.server.web.site_only import serving
from tests.server.web.test_signing_up import browser
from tests.server.web.test_student_pages import HOSTILE, press, read, sign_in, token_of
from tools.harness.command import refusal, run_here, run_here_json

HOUSE = {"kind": "beat", "beat": "house", "share": 0.55, "points": 40}
OTHER = {"kind": "beat", "beat": "other", "share": 0.3, "points": 30}
LATE = {"allowed_seconds": 9e4, "every_seconds": 9e4, "penalty": 0.1}
RANK = {"kind": "rank", "points": 30, "least": 10}


def set_work(course, *marks, **terms):
    for member, strength in ("Ada", 80), ("Ben", 45):
        course.upload(member, member.lower(), strength)
    brief = f"Write a **strong** bot. {HOSTILE} [Run](javascript:alert(1))"
    course.create(title="Project 2", scheme={"marks": marks, "brief": brief}, **terms)


def finish(course):
    """Ben's first pass games have a forfeit, which is game 7, and game N is lost by N + 1."""
    course.reach_deadline()
    course.step()
    [match] = [m for m in course.store.matches.queue("cup") if m.pass_games and is_bens(m)]
    records = []
    for n in range(match.games):
        winner, scores = seat_of(1, n), [100, 100]
        scores[1 - winner] = 99 - n
        ending, reason = (ENDING_TIMEOUT, "timed out") if n == 7 else (ENDING_TARGET, "")
        records.append(
            GameRecord(number=n, ending=ending, reason=reason, winner=winner, scores=scores)
        )
    course.store.matches.record(match, None, records)
    course.run()
    return match.id


def is_bens(match):
    return [player.name for player in match.players] == ["ben", "house"]


def test_a_student_practises_and_then_reads_their_grade_at_home(course, page):
    set_work(course, HOUSE, OTHER, RANK)
    teams.create(course.store, course.caller("Cyd"), "Aces", ["Ben"])
    with serving(course.store) as (web, _):
        sign_in(page, web, course, "Ben")
        expect(page.locator("#invitations")).to_contain_text("Aces has invited you")
        due = page.locator("#due")
        expect(due).to_contain_text(re.compile("Project 2.*ben version.1.*55%.*40 points", re.S))
        expect(due.locator(".prose strong")).to_have_text("strong")
        assert due.locator("img, [href^=javascript]").count() == 0
        check_page(page, "assignment")

        press(page, "How would it be marked?")
        expect(page.locator(".total")).to_have_text("No estimate yet")
        for challenge in course.store.challenges.all():
            course.play(challenge.id)
        page.reload()
        expect(page.locator(".total")).to_have_text("Probably 40 to 60 of 100 points")
        expect(page.locator(".marking")).to_contain_text("45.0% of 200 practice games against")
        check_page(page, "practice")

        match = finish(course)
        page.goto(web)
        expect(due).to_contain_text("not released")
        assert not re.search("2nd|of 100|Where you rank", page.inner_text("main"))
        sign_in(page, web, course, "admin")
        page.goto(f"{web}/staff/competitions/cup/grades")
        page.once("dialog", lambda question: question.accept())
        press(page, "Release the grades")
        expect(page.get_by_role("button", name="Take the grades back")).to_be_visible()
        check_page(page, "released")

        sign_in(page, web, course, "Ben")
        expect(page.locator(".total")).to_have_text("40 of 100 points")
        expect(due).to_contain_text("0.0% of 100 games against house, and 55% was needed.")
        expect(due).to_contain_text("It forfeited 1 game,")
        check_page(page, "graded-home")
        page.get_by_role("link", name="Your grade").press("Enter")
        expect(page.locator(f"#grade [href='/games/{match}-7']")).to_be_visible()
        check_page(page, "grade")


def test_the_command_gives_the_staffs_row_and_the_costliest_games(course, tmp_path):
    set_work(course, HOUSE)
    with pytest.raises(ArenaError, match="not begun"):
        own_grade.release(course.store, course.admin, "cup")
    match = finish(course)
    assert archive_old_games(course.store, 0)
    with serving(course.store) as (web, target):
        admin, ben, cyd = (
            {"url": target, "token": token_of(course, name)} for name in ("admin", "Ben", "Cyd")
        )
        assert "not released" in refusal(run_here(tmp_path, "grade", "cup", **ben))
        assert run_here_json(tmp_path, "tournament", "release", "cup", **admin)["released"]
        ruling = PointsRuling(tournament="cup", member="Ben", points=12.5, reason=HOSTILE)
        personal.override(course.store, course.admin, ruling)
        rows = run_here_json(tmp_path, "tournament", "grades", "cup", **admin)["grades"]
        told = run_here_json(tmp_path, "grade", "cup", **ben)
        facts = itemgetter("id", "opponent", "score", "opponent_score", "forfeit")
        assert list(map(facts, told.pop("costliest_games"))) == [
            (f"{match}-7", "house", 92, 100, "timed out"),
            (f"{match}-99", "house", 0, 100, ""),
            (f"{match}-98", "house", 1, 100, ""),
        ]
        assert told.pop("competition")["name"] == "cup" and told["points"] == 12.5
        assert told in rows
        words = run_here(tmp_path, "grade", "cup", **ben).stdout
        assert "Project 2: 12.5 of 40 points" in words and HOSTILE in words
        assert "<img" not in read(web, "/tournaments/cup/grade", ben["token"]).text
        assert run_here_json(tmp_path, "grade", "cup", **cyd)["points"] == 0
        assert not own_grade.own_grade(course.store, course.caller("Dee"), "cup").costliest_games
        run_here_json(tmp_path, "tournament", "release", "cup", "--undo", **admin)
        assert "not released" in refusal(run_here(tmp_path, "grade", "cup", **ben))


def test_an_upload_that_awaits_its_trial_is_not_said_to_have_missed_the_deadline(course):
    course.upload("Ada", "ada", 80)
    course.create(scheme={"marks": [HOUSE], "late": LATE})
    sent = course.send("Cyd", "cyd")
    assert course.grades()["Cyd"].note == "Version 1 of cyd is waiting for the result of its trial."
    uploads.fail_trial(course.store, sent, "It raised an error.")
    assert "cyd could not be entered" in course.grades()["Cyd"].note
    course.reach_deadline()
    course.run()
    course.send("Cyd", "cyd")
    assert course.grades()["Cyd"].note == "Version 2 of cyd is waiting for the result of its trial."


def test_a_released_grade_follows_a_ruling_and_explains_a_failed_upload(course):
    def told(name):
        found = own_grade.own_grade(course.store, course.caller(name), "cup")
        return " ".join(in_a_terminal(found))

    set_work(course, HOUSE, RANK)
    uploads.fail_trial(course.store, course.send("Cyd", "cyd"), "It raised an error.")
    finish(course)
    own_grade.release(course.store, course.admin, "cup")
    assert "cyd could not be entered, because no version has passed its trial" in told("Cyd")
    assert "Project 2: 10 of 70 points" in told("Ben")
    corrections.disqualify(course.store, course.admin, "ada", "cup", "Copied")
    assert "Project 2: 30 of 70 points" in told("Ben")
    assert "Project 2: 0 of 70 points" in told("Ada") and "disqualified" in told("Dee")


def test_no_game_that_did_not_count_is_said_to_have_cost_points(course):
    def opponents(name):
        found = own_grade.own_grade(course.store, course.caller(name), "cup")
        return {game.opponent for game in found.costliest_games}

    course.create(scheme={"marks": [{"kind": "share", "points": 10}], "late": LATE})
    course.upload("Ada", "ada", 60)
    course.upload("Ben", "ben", 45)
    course.reach_deadline()
    course.run()
    course.strengths["cyd", 1] = 80
    course.submit("Cyd", "cyd")
    course.run()
    own_grade.release(course.store, course.admin, "cup")
    assert opponents("Ben") == {"ada"} and opponents("Cyd")
    corrections.disqualify(course.store, course.admin, "ada", "cup", "Copied")
    assert opponents("Ben") == set() and opponents("Cyd") == {"ben"}


def test_a_late_entry_is_told_its_penalty(course):
    course.create(scheme={"marks": [HOUSE], "late": LATE})
    course.upload("Ada", "ada", 80)
    course.reach_deadline()
    course.run()
    course.strengths["ben", 1] = 80
    course.submit("Ben", "ben")
    course.run()
    own_grade.release(course.store, course.admin, "cup")
    told = " ".join(in_a_terminal(own_grade.own_grade(course.store, course.caller("Ben"), "cup")))
    assert re.search("36 of 40 points.*40 of 40 points.*costs 10%.*can still change", told, re.S)


def test_a_grade_does_not_give_hidden_results_away(course):
    set_work(course, HOUSE, RANK)
    finish(course)
    own_grade.release(course.store, course.admin, "cup")
    reveals.hide(course.store, course.admin, "cup")
    with pytest.raises(NotFound):
        own_grade.own_grade(course.store, course.caller("Ben"), "cup")
    with pytest.raises(ArenaError, match="Reveal them first"):
        own_grade.release(course.store, course.admin, "cup")


@pytest.mark.parametrize(
    ("terms", "first", "is_announced"),
    [
        ({"scheme": {"marks": [HOUSE]}}, "", False),
        ({"pass_against": "house"}, "ada", False),
        ({"scheme": {"marks": [HOUSE, RANK]}}, "ada", True),
    ],
)
def test_only_an_assignment_with_marks_for_a_place_announces_a_winner(
    course, terms, first, is_announced
):
    for member, strength in ("Ada", 80), ("Ben", 45):
        course.upload(member, member.lower(), strength)
    course.create(**terms)
    finish(course)
    assert course.results().winner == first
    said = [part for part in competitions.in_a_terminal(course.results()) if isinstance(part, str)]
    assert bool(re.search("won cup|winner|share first", " ".join(said))) == is_announced
    token = members.first_admin_token(course.store)
    with serving(course.store) as (site, _), browser(site, token) as admin:
        page = admin.get("/tournaments/cup").raise_for_status().text
    assert ('class="winner"' in page) == is_announced


def test_practice_is_private_counts_for_nothing_and_keeps_to_the_limits(course, tmp_path):
    set_work(course, HOUSE, OTHER)
    store, ben, asked = course.store, course.caller("Ben"), PracticeRequest(tournament="cup")
    more = PracticeRequest(tournament="cup", more=True)
    with pytest.raises(ArenaError, match="Nothing of yours counts"):
        practising.start(store, course.caller("Cyd"), asked)
    with pytest.raises(Forbidden):
        practising.show(store, ben, PracticeRequest(tournament="cup", bot={"name": "ada"}))
    for request in asked, asked, more:  # what is still to be played is not asked for again
        first, second = practising.start(store, ben, request).challenges
    with pytest.raises(NotFound):
        challenges.show(store, course.caller("Cyd"), first.id)
    course.play(first.id)
    challenges.cancel(store, ben, second.id)
    course.play(practising.start(store, ben, asked).challenges[2].id)
    with serving(store) as (_, target):
        login = {"url": target, "token": token_of(course, "Ben")}
        told = run_here_json(tmp_path, "practice", "cup", **login)
        assert "Probably 30 of 70 points" in run_here(tmp_path, "practice", "cup", **login).stdout
    assert [mark["likeliest"]["verdict"] for mark in told["marks"]] == ["fail", "pass"]
    assert len(told["challenges"]) == 3 and not course.results().games

    for challenge in practising.start(store, ben, more).challenges[3:]:
        course.play(challenge.id)
    assert [mark.likeliest.games for mark in practising.show(store, ben, asked).marks] == [400] * 2
    course.upload("Ben", "ben", 90)
    assert not practising.show(store, ben, asked).challenges
    uses = range(100, 100 + CHALLENGES_A_DAY - 6)  # which leaves room for one
    transaction(store.challenges.quota.charge)("ben", *uses)
    with pytest.raises(OverLimit, match="its next 2 in"):
        practising.start(store, ben, asked)
    assert len(store.challenges.all()) == 5
