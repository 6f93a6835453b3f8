"""A term with two assignments, from the roster to a Canvas file, on pages alone.

The arena has its default settings, so uploads run in Docker and the cards are not seeded. The
points hold for any cards, because STARTER and SOUND win far more than a tenth of their games
against `simple`, and HOPELESS wins next to none against anyone.
"""

import re
from contextlib import ExitStack, closing
from datetime import datetime, timedelta
from pathlib import Path
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import docker
import pytest
from playwright.sync_api import expect

from tests.browser import LAPTOP, browser  # noqa: F401
from tests.end_to_end.course.person import Person, as_file
from tests.end_to_end.uploads.entrants import remove_sandboxes
from tests.server.sandbox.images import base_image_or_skip
from tests.server.service.outages import put_deadline_in_the_outage, stay_down
from tools.harness.running import Arena

README = (Path(__file__).parents[3] / "README.md").read_text()
STARTER = re.search(r"```python\n(.*?)```", README, re.DOTALL)[1]
SOUND = STARTER.replace("< deadwood(view.hand)", "< deadwood(view.hand) - 4")
HOPELESS = SOUND.replace("min(", "max(")
STAFF_ZONE, STUDENTS_ZONE = "Asia/Kolkata", "Asia/Tokyo"  # neither ever changes its clocks
ROSTER = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (4411)
    Points Possible,,,,,10.00
"King, Ada",501,001,ada@example.test,Lab 1,
"Müller, Bo",502,002,bo@example.test,Lab 1,
"Wu, Cy",503,003,cy@example.test,Lab 1,
"Park, Dee",504,004,dee@example.test,Lab 2,
"Stone, Eli",505,005,eli@example.test,Lab 2,
"Marsh, Flo",506,006,flo@example.test,Lab 2,
"Wu, Cy",507,007,cy2@example.test,Lab 2,
"Student, Test",599,,9f3a1c,Lab 1,
"""
IDS = {"ada": "001", "bo": "002", "cy": "003", "dee": "004", "eli": "005", "flo": "006"}
IDS["namesake"] = "007"

FIRST = {"Name": "first", "Title": "Project 1", "Brief": "Write a **sound** bot."}
FIRST |= {"Bot 1": "simple", "Share to win": "10", "Points for bot 1": "60"}
FIRST |= {"Points for first place": "40", "Points for last place": "15"}
SECOND = {"Name": "second", "Title": "Project 2", "Days late allowed": "3", "Penalty": "10"}
SECOND |= {"Bot 1": "simple", "Share to win": "10", "Points for bot 1": "45"}
OUT_OF = {"first": 100, "second": 45}
POINTS = {
    "ada": {"first": 60 + 40, "second": 45},
    "bo": {"first": 60 + 40, "second": 45},  # Ada's forgotten partner
    "cy": {"first": 0 + 15, "second": 0},  # after an extension, with Dee and then alone
    "dee": {"first": 0 + 15, "second": 45},  # disqualified for a copy, and cleared on appeal
    "eli": {"first": 0, "second": 40.5},  # late, which costs a tenth
    "flo": {"first": 12.5, "second": 40.5},  # Eli's teammate, with an override of her own
    "namesake": {"first": 0, "second": 0},
}


@pytest.fixture
def arena(tmp_path):
    with Arena(tmp_path, python_image=base_image_or_skip()) as running:
        arena_id = running.store().id
        yield running
    with closing(docker.from_env()) as engine:
        remove_sandboxes(engine, arena_id)
    assert "Traceback" not in running.log.read_text()


@pytest.fixture
def people(browser, arena):  # noqa: F811
    """The admin, Tess the assistant, and the students. No page may have a script error."""
    errors, found = [], {}
    with ExitStack() as contexts:
        for name in "admin", "tess", *IDS:
            zone = STUDENTS_ZONE if name in IDS else STAFF_ZONE
            # An animation would have a page drawn again and again while it waits for a trial.
            context = browser.new_context(
                viewport=LAPTOP, timezone_id=zone, locale="en-GB", reduced_motion="reduce"
            )
            contexts.enter_context(context).set_default_timeout(60_000)
            page = context.new_page()
            page.on("pageerror", lambda error: errors.append(str(error)))
            page.on("console", lambda line: line.type == "error" and errors.append(line.text))
            page.on("dialog", lambda dialog: dialog.accept())
            found[name] = Person(page, arena.web)
        yield SimpleNamespace(**found)
    # A form may be refused, and an open page cannot refresh itself during the outage.
    assert [error for error in errors if not re.search("status of 400|net::ERR_", error)] == []


def test_a_term_is_run_from_the_site_alone(arena, people):
    enrol(arena.token, people)
    set_the_work(people)
    hand_in_the_first(people)
    mark_the_first(people)
    change_teams(people)
    miss_the_second_deadline(arena, people)
    hand_in_late(people)
    rule_on_a_copy(people)
    compare_pages_with_the_file(people)
    hold_a_final(people.admin, people.ada)


def enrol(token, people):
    admin, tess, bo = people.admin, people.tess, people.bo
    admin.open("/staff")
    admin.submit("Sign in", {"Invite or token": token})
    admin.follow("Name the arena")
    about = {"Title": "CS 101", "Description": "Bots play *gin*."}
    admin.submit("Save the title and description", about)
    admin.follow("Roster", "Add people")
    admin.submit("Preview", {"Roster file": as_file("canvas.csv", ROSTER)})
    admin.sees("Nothing has changed yet")
    admin.submit("Import this roster")
    invites = admin.download("link", "Download invites.csv")
    links = {invite["roster_id"].lstrip("'"): invite["sign_in_link"] for invite in invites}
    assert list(links) == list(IDS.values())
    for name in IDS.keys() - {"bo"}:
        getattr(people, name).use_link(links[IDS[name]])
    people.ada.sees("About CS 101")

    admin.follow("Roster", "Add people")
    admin.submit("Add and invite", {"Name": "Tess", "Role": "Assistant"})
    tess.use_link(admin.shown_link())
    # Bo has lost his link. Tess makes another with the keyboard alone.
    tess.press("link", "Staff")
    tess.press("link", "Roster")
    tess.tab_to("checkbox", "Bo Müller").press("Space")
    tess.press("button", "Make new invites")
    bo.use_link(tess.shown_link())
    expect(bo.page.get_by_role("heading", level=1)).to_contain_text("Bo Müller")
    expect(bo.page.get_by_role("link", name="Staff")).to_have_count(0)


def set_the_work(people):
    admin, tess = people.admin, people.tess
    for month, terms in ("07", FIRST), ("08", SECOND):
        admin.follow("Overview", "New assignment")
        admin.submit("Create the assignment", terms | {"Deadline": f"2045-{month}-01T12:00"})
    tess.press("link", "Announcements")
    tess.tab_to("textbox", "New announcement").type("Start **early**.")
    tess.press("button", "Post")
    tess.follow("Teams")
    tess.submit("Put in the team", {"Team name": "owls", "Eli Stone": True, "Flo Marsh": True})

    people.ada.submit("Make a team", {"Team name": "aces", "A classmate": "Bo Müller"})
    people.cy.submit("Make a team", {"Team name": "duo", "A classmate": "Dee Park"})
    people.dee.follow("Home")
    people.dee.submit("Join duo")
    people.dee.sees("15:30")  # noon for the staff
    expect(people.dee.page.locator(".prose strong")).to_have_text(["sound", "early"])


def hand_in_the_first(people):
    ada, cy, tess = people.ada, people.cy, people.tess
    ada.upload("lovelace", SOUND)
    extend(tess, "first", "Dee Park (004)", {"Their deadline": "2045-07-08T12:00"})
    ada.sees("lovelace version 1")  # with no reload
    ada.submit("How would it be marked?")
    tess.follow("Submissions")
    tess.sees("1 of 7 students have a working bot")
    tess.follow("lovelace")
    tess.sees(SOUND)
    ada.sees("Probably 75 to 100 of 100 points")

    let_the_deadline_pass(people.admin, "first")
    cy.upload("slowpoke", HOPELESS)
    cy.sees("your extension")
    tess.follow("Overview", "first", "Grades")
    tess.sees("These grades are not final")
    cy.sees("slowpoke version 1")
    extend(tess, "first", "Dee Park (004)", {"Instead": True})


def mark_the_first(people):
    admin, tess, bo = people.admin, people.tess, people.bo
    tess.follow("Grades")
    tess.reloads_until("Project 1 finished")
    expect(tess.page.get_by_role("row", name="Bo Müller")).to_contain_text("Invited by aces")
    people.ada.follow("Home")
    assert "not released" in people.ada.reads() and "100 points" not in people.ada.reads()
    release(admin, "first")
    admin.follow("Flo Marsh")
    admin.submit("Override the grade", {"Points": "12.5", "Reason for the override": "Her essay"})

    assert grade_at_home(bo, "first") == "0 of 100 points"
    bo.sees("You were not in aces at the deadline")
    tess.follow("Bo Müller")
    tess.submit("Correct the team", {"Reason for the correction": "He forgot to join."})
    tess.follow("Rulings")
    tess.sees("by Tess")
    people.flo.open("/tournaments/first")
    assert "hospital" not in people.flo.reads() and "forgot" not in people.flo.reads()


def change_teams(people):
    people.bo.submit("Join aces")
    people.dee.follow("Home")
    people.dee.submit("Leave the team")
    people.dee.sees("no entry in second, where slowpoke counts now")
    people.dee.submit("Leave the team")
    people.dee.sees("Nothing of yours yet")


def miss_the_second_deadline(arena, people):
    admin, dee = people.admin, people.dee
    arena.stop()
    stay_down()
    arena.start()
    put_deadline_in_the_outage(arena.store(), "second")  # the one step that stands for the clock
    dee.follow("Home")
    dee.sees("The arena was down at the deadline")
    admin.follow("Overview")
    admin.reloads_until("second waits for an admin")
    expect(admin.page.locator(".notice time").first).to_contain_text("GMT+5:30")
    admin.follow("second")
    admin.submit("Move the deadline", {"New deadline": "2045-08-02T12:00"})
    dee.upload("original", "# All my own work.\n" + SOUND.replace("Mine", "Original"))
    dee.sees("original version 1")
    let_the_deadline_pass(admin, "second")


def hand_in_late(people):
    people.ada.upload("lovelace", STARTER)  # It does not count, since she does not ask for that.
    people.eli.upload("hoot", STARTER)
    people.ada.sees("Version 2 of lovelace came after the deadline")
    people.eli.reloads_until("late, and you had nothing in time")
    people.admin.follow("Grades")
    people.admin.reloads_until("40.5")
    people.admin.reloads_until("Project 2 finished")


def rule_on_a_copy(people):
    admin, dee = people.admin, people.dee
    admin.follow("Similar entries")
    lead = admin.page.locator(".cards section", has_text="original")
    expect(lead.first).to_contain_text("lovelace")
    admin.press("link", "Disqualify original")
    admin.submit("Disqualify", {"Reason": "Copied from aces"})
    release(admin, "second")
    assert grade_at_home(dee, "second") == "0 of 45 points"
    dee.sees("disqualified")

    admin.follow("Rulings")
    ruling = admin.page.locator("article", has_text="Copied from aces")
    ruling.get_by_text("Undo…").click()
    ruling.get_by_role("textbox", name="Reason").fill("Both began from the README.")
    admin.submit("Undo this ruling")
    admin.follow("Overview", "second")
    admin.reloads_until("Project 2 finished")


def compare_pages_with_the_file(people):
    tess = people.tess
    tess.follow("Gradebook")
    tess.submit("Download the grades", {"File for": "Canvas"})
    tess.sees("Late work can still change these grades in second")
    rows = [row for row in tess.download("button", "Download the grades") if row["ID"]]
    assert {(row["ID"], row["SIS User ID"]) for row in rows} == {
        (f"5{id_[1:]}", id_) for id_ in IDS.values()
    }
    in_file = {row["SIS User ID"]: {name: float(row[name]) for name in OUT_OF} for row in rows}
    assert in_file == {IDS[student]: points for student, points in POINTS.items()}
    for student, id_ in IDS.items():
        for name, points in in_file[id_].items():
            shown = grade_at_home(getattr(people, student), name)
            assert shown == f"{points:g} of {OUT_OF[name]} points", (student, name)

    people.flo.sees("late, which costs 10% of its points")
    people.flo.sees("Their reason: Her essay")
    people.dee.sees("Your team, duo, entered slowpoke")
    people.dee.sees("You entered original")
    assert people.ada.reads().count("entered lovelace v1") == 2
    people.cy.follow("Your grade, and what was asked")
    people.cy.sees("games against simple, and 10% was needed")
    people.cy.press("link", re.compile(r"^Game \d+-\d+"))
    people.cy.sees("slowpoke")
    tess.follow("Health")
    tess.sees("matches that it can")


def hold_a_final(admin, ada):
    admin.open("/tournaments/first")
    admin.submit("Publish the standings")
    admin.follow("Staff", "New tournament")
    final = {"Name": "final", "Games in each match": "5", "Changes": "target=10", "Knockout": True}
    final |= {"Take the bots of": "first", "Hide the results": True}
    admin.submit("Create the tournament", final)
    admin.reloads_until("final finished")
    ada.follow("Competitions", "final")
    ada.sees("hidden")
    expect(ada.page.get_by_role("region", name="The winner")).to_have_count(0)

    admin.follow("Present")
    admin.tab_to("button", "Reveal the result").press("Enter")
    admin.sees("The result")
    admin.open("/tournaments/final/present")
    winner = admin.page.locator(".champion").text_content()
    assert winner in ("lovelace", "slowpoke")
    ada.page.reload()
    expect(ada.page.get_by_role("region", name="The winner")).to_contain_text(winner)


def extend(staff, name, student, until):
    staff.follow("Overview", name)
    staff.submit("Give the extension", {"Student": student, "Reason": "In hospital"} | until)
    staff.sees("The deadline of duo is now")


def let_the_deadline_pass(admin, name):
    """The admin brings it forward. If it has passed before the form arrives, they try again."""
    admin.follow("Overview", name, "Edit")
    for seconds in 2, 5, 15, 60:
        admin.page.get_by_label("New deadline").evaluate("field => field.step = 1")  # for seconds
        soon = datetime.now(ZoneInfo(STAFF_ZONE)) + timedelta(seconds=seconds)
        typed = f"{soon:%Y-%m-%dT%H:%M:%S}".removesuffix(":00")
        admin.submit("Save the changes", {"New deadline": typed})
        if not admin.page.url.endswith("/edit"):
            break
    admin.sees(f"{name} has been changed")
    admin.reloads_until("Download the standings")  # which is offered once play has begun


def release(admin, name):
    admin.follow("Overview", name, "Grades")
    admin.submit("Release the grades")


def grade_at_home(student, name):
    student.follow("Home")
    return student.page.locator(f"#grade-in-{name} .total").text_content()
