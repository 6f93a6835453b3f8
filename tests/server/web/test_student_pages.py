"""The students' pages, on a bare Redis. Trials and games are made up."""

# ruff: noqa: F811

import re
from html import unescape

import pytest
from itsdangerous import URLSafeSerializer
from playwright.sync_api import expect

from arena.server.access.callers import begin_session, identify, signed_in
from arena.server.bots import uploads
from arena.server.competitions import challenges, creating
from arena.server.home import announcements
from arena.server.home.pages import last_visit
from arena.server.people import teams
from arena.server.results.retention import archive_old_games
from arena.server.store.transactions import transaction
from arena.v1.announcements_pb2 import AboutChange
from arena.v1.arena_pb2 import Creation
from arena.v1.entries_pb2 import NewChallenge
from arena.v1.storage_pb2 import Holder, LivePart
from arena.v1.things_pb2 import Competition, Part, Player
from referee.v1.game_pb2 import ENDING_WALKOVER, GameRecord
from tests import patient_http
from tests.browser import check_page
from tests.server.sandbox.uploads import python_source
from tests.server.service.entering_class import course  # noqa: F401
from tests.server.store.test_scripts import store, url  # noqa: F401
from tests.server.web.site_only import serving
from tools.harness.synthetic import new_matches

HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.fixture
def web(course):
    with serving(course.store, public=True) as (address, _):
        yield address


def token_of(course, name):
    return course.store.people.issue_token(Holder(member=course.caller(name).member.key))


def sign_in(page, web, course, name):
    session = begin_session(course.store, identify(course.store, token_of(course, name)))
    cookie = {"name": f"arena-{course.store.id}", "value": session, "url": web}
    page.context.add_cookies([cookie])
    page.goto(web)


def read(web, path, token=""):
    headers = {"Accept": "text/html"} | ({"Authorization": f"Bearer {token}"} if token else {})
    return patient_http.get(web + path, headers=headers)


def open_ladder(course, *bots, name="main", **terms):
    creation = Creation(competition=Competition(name=name, **terms), bots=bots)
    creating.create_ladder(course.store, course.admin, creation)
    for entry in course.store.competitions.entries(name).all():
        entry.version = course.store.bots.get(entry.bot).version
        transaction(course.store.competitions.put_entry)(entry)


def pair_up(course, first, second, games):
    store = course.store
    pair = [Player(name=name, version=store.bots.get(name).version) for name in (first, second)]
    [match] = new_matches(store, "main", [tuple(pair)], games)
    store.matches.add([match], queued=False)
    return match


def play(course, first, second, games=20):
    course.play(match_id := pair_up(course, first, second, games).id)
    return match_id


def press(page, name):
    page.get_by_role("button", name=name).press("Enter")


def test_a_student_uploads_promotes_chooses_and_challenges_from_home(course, web, page):
    course.create(one_per_member=True)
    sign_in(page, web, course, "Ben")
    due = page.locator("#due")
    expect(due).to_contain_text("Nothing of yours yet")

    def upload(name, draft=False):
        page.get_by_label("Name", exact=True).fill(name)
        source = python_source(f"print({draft})").encode()
        file = {"name": "bot.py", "mimeType": "text/x-python", "buffer": source}
        page.locator("[type=file]").set_input_files(file)
        page.get_by_label("Keep it as a draft").set_checked(draft)
        press(page, "Upload")
        expect(page.get_by_text("awaiting its trial")).to_be_visible()

    upload("bens")
    assert "absent" not in read(web, "/tournaments/cup").text
    page.get_by_label("Team name").fill("Half typed")
    course.passes(Player(name="bens", version=1))
    expect(due).to_contain_text("bens version 1")  # with no reload
    expect(page.get_by_label("Team name")).to_have_value("Half typed")

    upload("bens", draft=True)
    course.passes(Player(name="bens", version=2))
    expect(page.get_by_role("button", name="Promote version 2")).to_be_visible()
    expect(due).to_contain_text("bens version 1")
    press(page, "Promote version 2")
    expect(due).to_contain_text("bens version 2")
    expect(page.get_by_role("status")).to_have_text("Version 2 is now the current version of bens.")

    question = page.get_by_text("Should scratch take its place")
    upload("scratch")
    expect(question).to_be_visible()
    check_page(page, "question")
    page.get_by_role("link", name="Keep bens").press("Enter")
    expect(question).to_have_count(0)
    expect(page.get_by_role("status")).to_have_count(0)
    upload("scratch")
    press(page, "Enter scratch instead")
    expect(due).to_contain_text("will count in place of bens if it passes")
    course.passes(Player(name="scratch", version=1))
    expect(due).to_contain_text("yours is scratch, not bens")
    press(page, "Enter bens instead")
    expect(due).to_contain_text("bens version 2")
    assert "`" not in due.inner_text()

    page.get_by_label("Opponent").select_option("house")
    press(page, "Challenge")
    expect(page.get_by_role("button", name="Cancel the challenge")).to_be_visible()
    [made] = course.store.challenges.all()
    course.strengths["bens", 2] = 75
    course.play(made.id)
    expect(page.locator(".mark.win")).to_have_count(15)


def test_two_students_form_a_team_and_a_refusal_keeps_what_was_typed(course, web, page):
    sign_in(page, web, course, "Ben")
    page.get_by_label("Team name").fill("Aces")
    page.get_by_label("A classmate to invite").fill(HOSTILE)
    press(page, "Make a team")
    expect(page.get_by_role("alert")).to_contain_text(HOSTILE)
    assert "404" in page.complaints.pop()
    page.get_by_label("A classmate to invite").fill("Cyd")
    press(page, "Make a team")
    expect(page.locator("#team")).to_contain_text("Cyd invited")
    open_ladder(course, one_per_member=True)
    for member in ("Ben", "Cyd"):
        course.submit(member, member.lower(), ladder="main")
    sign_in(page, web, course, "Cyd")
    press(page, "Join Aces")
    expect(page.get_by_text("in main, which is ben. Should cyd take its place?")).to_be_visible()
    expect(page.locator("#team li")).to_have_text(["Ben", "Cyd"])
    press(page, "Leave the team")
    expect(page.get_by_text("You would lose every bot of Aces")).to_be_visible()
    assert teams.show(course.store, course.admin, "Aces").members == ["Ben", "Cyd"]
    check_page(page, "leave")
    press(page, "Leave the team")
    expect(page.get_by_role("status")).to_have_text("You have left Aces.")
    assert teams.show(course.store, course.admin, "Aces").members == ["Ben"]


def test_a_deadline_is_the_teams_own_and_in_the_readers_time_zone(course, web, browser):
    course.create()
    course.extend("Ben", 3 * 24 * 3600 + 3600)
    at = course.told("Ben").deadline.seconds + 9 * 3600
    with browser.new_context(timezone_id="Asia/Tokyo", locale="en-GB") as context:
        sign_in(page := context.new_page(), web, course, "Ben")
        due = page.locator("#due")
        expect(due).to_contain_text(f"{at // 3600 % 24}:{at // 60 % 60:02} GMT+9 your extension")
        expect(due).to_contain_text("Due in 3 days")


def go_away(page, course):
    """As if the last visit had ended an hour ago."""
    cookies = {each["name"]: each for each in page.context.cookies()}
    session = f"arena-{course.store.id}"
    cookie, caller = (
        cookies[f"{session}-visits"],
        signed_in(course.store, cookies[session]["value"]),
    )
    signer = URLSafeSerializer(caller.token_digest, salt=cookie["name"])
    visits = last_visit.Visits.model_validate_json(signer.loads(cookie["value"]))
    visits.latest.at -= 3600
    page.context.add_cookies([cookie | {"value": signer.dumps(visits.model_dump_json())}])


def test_home_says_what_changed_since_the_last_visit_but_not_if_it_is_hidden(course, web, page):
    course.upload("Ben", "bens", 20)
    open_ladder(course, "bens")
    play(course, "bens", "house")
    play(course, "other", "house")
    sign_in(page, web, course, "Ben")
    expect(page.locator("#places")).to_contain_text("3rd of 3")
    go_away(page, course)
    course.strengths["bens", 1] = 95
    play(course, "bens", "house", 200)
    for _ in range(2):  # reloading is no new visit
        page.reload()
        expect(page.locator("#changes")).to_contain_text("bens rose from place 3 to 1 in main.")
    course.store.competitions.change("main", lambda ladder: setattr(ladder, "hidden", True))
    page.reload()
    assert not re.search("rose|1st", page.inner_text("main"))


@pytest.mark.parametrize("cookie", ["", "é", "{}"])
def test_a_cookie_that_means_nothing_is_a_first_visit(cookie):
    assert not last_visit.after_seeing(cookie, last_visit.Seen(at=9, ranks={})).previous


@pytest.mark.parametrize(
    ("uploads_only", "has_docker", "offered"),
    [
        (False, True, ["mybot --ladder main", "--remote --ladder main"]),
        (True, True, ["mybot --ladder main"]),
        (False, False, ["--remote --ladder main"]),
        (True, False, ["--remote"]),
    ],
)
def test_start_offers_only_what_will_work(course, web, uploads_only, has_docker, offered):
    open_ladder(course, uploads_only=uploads_only)
    worker = LivePart(part=Part(kind="worker", id="w"), without_docker=not has_docker)
    course.store.live.beat(worker)
    assert re.findall(r"arena submit NAME ([^<\n]*)", unescape(read(web, "/start").text)) == offered


def test_long_standings_are_paged_and_home_lists_only_the_newest_bots(course, web):
    names = [f"bot-{number}" for number in range(120)]
    for name in names:
        course.upload("admin", name, 50)
    open_ladder(course, *names)
    pages = [read(web, f"/ladders/main?page={number}").text for number in ("x", 2, 99)]
    tables = [text.partition("More figures")[0] for text in pages]
    assert [text.count('<td class="figure rank"') for text in tables] == [100, 22, 22]
    home = read(web, "/", token_of(course, "admin")).text
    assert home.count('class="own-bot"') == 20 and "Your 100 older bots" in home


def test_a_missing_page_knows_who_is_signed_in(course, web):
    assert "Sign in" in read(web, "/nowhere").text
    text = read(web, "/nowhere", token_of(course, "Tess")).text
    assert "Sign in" not in text and 'href="/staff"' in text
    assert 'href="/staff"' not in read(web, "/", token_of(course, "Ben")).text


def test_every_page_is_accessible_in_an_empty_arena(course, web, page):
    for path in ("/", "/competitions", "/start", "/sign-in", "/welcome", "/nowhere"):
        page.goto(web + path)
        check_page(page, f"empty{path.replace('/', '-')}")
    assert "404" in page.complaints.pop()
    sign_in(page, web, course, "Ben")
    check_page(page, "empty-home")


def test_every_page_is_accessible_with_sixty_members(course, web, page):
    store, names = course.store, [f"bot-{number}" for number in range(56)]
    course.enrol(*(f"Student {bot[4:]}" for bot in names))
    for number, bot in enumerate(names):
        course.upload(f"Student {number}", bot, 30 + number * 7 % 50)
    for _ in range(2):
        course.submit("Ada", "knocker")
    course.submit("Ada", "knocker", draft=True)
    course.submit("Dee", "a-bot-with-a-very-long-name-indeed-yes")
    uploads.fail_trial(store, course.send("Ada", "knocker"), f"Traceback:\nNameError: {HOSTILE}")
    about = AboutChange(
        title="CS 370: Games and Search", description="Write a **bot**. [Help](/start)"
    )
    announcements.set_about(store, course.admin, about)
    announcements.announce(store, course.caller("Tess"), "Office hours move to *Friday* this week.")
    course.create(one_per_member=True)
    open_ladder(course, "knocker", *names)
    for bot in names:
        play(course, bot, "house")
    matches = [play(course, "knocker", bot) for bot in names[:8]]
    # A bot's page replays its latest games, which made-up ones allow only if they are walkovers.
    missed = [
        GameRecord(number=n, ending=ENDING_WALKOVER, winner=1 - n % 2, scores=[0, 0])
        for n in range(10)
    ]
    store.matches.record(pair_up(course, "knocker", "bot-9", 10), None, missed)
    asked = NewChallenge(bot=Player(name="knocker"), opponent=Player(name="bot-3"))
    course.play(challenge := challenges.create(store, course.caller("Ada"), asked).id)
    assert archive_old_games(store, 100)

    page.goto(web)
    check_page(page, "spectator")
    sign_in(page, web, course, "Ada")
    go_away(page, course)
    paths = "/ /competitions /announcements /account /bots /bots/knocker /tournaments/cup"
    paths += f" /games?bot=knocker /matches/{matches[0]} /challenges/{challenge} /ladders/main"
    for path in paths.split():
        assert page.goto(web + path).ok
        assert page.locator("img").count() == 0
        check_page(page, "full" + re.sub(r"\W", "-", path))
    expect(page.locator(".standings .own th")).to_have_text([re.compile("knocker.*yours.*pair")])
    expect(page.locator(".standings .house th a")).to_have_count(2)
