"""The bracket, the Swiss rounds and the winner, in Chromium."""

import pytest

from arena.server.people.members import show_name
from tests import patient_http
from tests.browser import check_page
from tests.server.service.graded_class import GradedClass
from tests.server.store.test_scripts import store, url  # noqa: F401
from tests.server.web.site_only import serving

TEAM = "<b>Zoë</b> & co"


@pytest.fixture
def course(store):  # noqa: F811
    """Sixty bots, of which the last is the best. Many are equal, so some matches are level."""
    course, members = GradedClass(store), [*(f"Student {n}" for n in range(59)), TEAM]
    course.enrol(*members)
    course.bots = [f"bot-{n}" if n % 7 else f"the-deadwood-whisperer-{n}" for n in range(60)]
    for number, (member, bot) in enumerate(zip(members, course.bots, strict=True)):
        course.upload(member, bot, 75 if member == TEAM else 60 - number % 5 * 5)
    show_name(store, course.caller(TEAM), True)
    with serving(store, public=True) as (course.web, _):
        yield course


def play_out(course):
    while (plan := course.step()).actions or plan.playable:
        for match in plan.playable:
            course.play(match.id)


def test_a_knockout_shows_its_bracket_and_then_its_winner(course, page):
    course.create(*course.bots, format="knockout")
    course.reach_deadline()
    course.step()
    page.goto(f"{course.web}/tournaments/cup")
    assert page.locator(".winner").count() == 0
    assert page.locator(".bracket section").last.inner_text().count("not known yet") == 2
    check_page(page, "knockout-begun")

    play_out(course)
    page.reload()
    assert page.inner_text(".winner h2") == "bot-59"
    assert page.inner_text(".winner .by") == f"by {TEAM}"
    assert page.locator(".bracket .won a[title='bot-59']").count() == 5
    check_page(page, "knockout-finished")

    page.get_by_role("link", name="Round of 64").press("Enter")
    page.wait_for_url("**/rounds?round=1")
    assert page.locator(".pairing").count() == 32
    assert page.locator(".pairing i").all_inner_texts() == ["bye"] * 4
    check_page(page, "knockout-round")


def test_a_swiss_tournament_shows_its_rounds_and_points_unless_it_is_hidden(course, page):
    course.create(*course.bots[1:], format="swiss")
    course.reach_deadline()
    play_out(course)
    page.goto(f"{course.web}/tournaments/cup")
    assert "bot-59 won cup with 6 of 6 points." in page.inner_text(".winner")
    assert {"Points", "Opponents"} <= set(page.locator(".figures thead th").all_text_contents())
    assert page.locator(".round-links a").count() == 6
    check_page(page, "swiss-finished")

    with patient_http.Client(base_url=f"{course.web}/tournaments/cup") as site:
        assert [site.get(f"rounds?round={n}").status_code for n in (6, 7)] == [200, 404]
        course.store.competitions.change("cup", lambda cup: setattr(cup, "hidden", True))
        assert [site.get(f"rounds?round={n}").status_code for n in (6, 7)] == [403, 403]
