"""The staff's pages, with a site and Redis but no part that plays."""

import csv
import io
import re
import socket
from base64 import b64decode
from html import unescape

import pytest
from playwright.sync_api import expect

from arena.packaging.archive import read_archive
from arena.server.access.callers import Caller, begin_session, identify
from arena.server.competitions import creating
from arena.server.home import announcements
from arena.server.people import members, teams
from arena.server.rulings import corrections
from arena.server.store import backup
from arena.server.store.transactions import transaction
from arena.v1.arena_pb2 import Creation
from arena.v1.storage_pb2 import Holder
from arena.v1.things_pb2 import Competition
from referee.wire import decode_rules
from tests import patient_http
from tests.browser import check_page
from tests.server.service.graded_class import GradedClass, from_now
from tests.server.store.test_scripts import store, url  # noqa: F401
from tests.server.web.site_only import serving
from tools.harness.command import run_here

MARKUP = "<b id=made>\"'"
TERMS = {"games": 10, "rules": "standard", "move_time": 1, "bank": 9, "walkover_minutes": 2}


class Course(GradedClass):
    web = ""

    def key(self, name):
        return self.caller(name).member.key

    def token(self, name):
        return self.store.people.issue_token(Holder(member=self.key(name)))

    def cookie(self, name):
        return begin_session(self.store, identify(self.store, self.token(name)))

    def ask(self, path, form=None, by="admin", **more):
        """As a browser would, which follows a redirection."""
        headers = {"Accept": "text/html", "Origin": self.web}
        with patient_http.Client(base_url=self.web, headers=headers) as site:
            site.cookies[f"arena-{self.store.id}"] = self.cookie(by)
            method = "GET" if form is None else "POST"
            return site.request(method, path, data=form, follow_redirects=True, **more)

    def sign_in(self, page, name):
        cookie = {"name": f"arena-{self.store.id}", "value": self.cookie(name), "url": self.web}
        page.context.add_cookies([cookie])

    def upload_files(self, member, name, files, strength=50):
        self.upload(member, name, strength)
        version = self.store.bots.versions(name).get(self.store.bots.get(name).version)
        listing = {path: self.store.files.add([data]) for path, data in files.items()}
        transaction(self.store.bots.await_trial)(version, listing)
        transaction(self.store.bots.end_trial)(version, listing)


@pytest.fixture
def course(store):  # noqa: F811
    course = Course(store)
    with serving(store) as (course.web, _):
        yield course


def said(response):
    """The confirmation or the refusal at the top of the page."""
    return unescape(re.search(r'role="(?:status|alert)">(.*?)</p>', response.text)[1])


def value_of(name, response):
    return unescape(re.search(rf'name="{name}" value="(.*?)"', response.text)[1])


def test_a_roster_changes_nothing_until_its_preview_is_accepted(course):
    # It is larger than the site's other forms may be.
    rows = [f"Zoë {n},{n:05},zoe{n}@example.org" for n in range(600)]
    file = "\r\n".join(["Name,Student ID,Email", *rows]).encode("utf-16")
    preview = course.ask("/staff/roster/preview", {}, files={"file": ("class.csv", file)})
    assert "Zoë 599" in preview.text
    assert len(course.store.people.members.all()) == 6
    done = course.ask("/staff/roster/import", {"roster": value_of("roster", preview)})
    saved = b64decode(re.search(r'base64,(.*?)"', done.text)[1]).decode("utf-8-sig")
    invites = list(csv.DictReader(io.StringIO(saved)))
    assert (len(invites), invites[7]["email"]) == (600, "zoe7@example.org")
    assert invites[7]["sign_in_link"].split("#")[1] in done.text
    assert "Page 7 of 7" in course.ask("/staff/roster?page=99").text
    found = course.ask("/staff/roster?search=ZOË+00599").text
    assert "Zoë 599" in found and "Zoë 598" not in found
    assert course.ask("/staff/roster?search=zoe59&tick=1").text.count(" checked>") == 11
    assert "whole" in said(course.ask("/staff/roster/import", {"roster": "é"}))


@pytest.mark.parametrize(
    ("wrong", "refusal"),
    [
        ({"games": "1.5"}, "whole number"),
        ({"games": "9" * 12}, "The number of games must be a number from 0 to 1,000,000,000"),
        ({"games": "0"}, "must be at least 1, not '0'."),
        ({"bank": "nan"}, "must be a number"),
        ({"bank": ""}, "The time bank is missing."),
        ({"rules": "pyproject.toml"}, "rules must be one of"),
        ({"rule_changes": "targt=5"}, "targt"),
        ({"luck": "maybe"}, "off, show or rank"),
        ({"allow_remote": "maybe"}, "allow_remote is not valid"),
        ({"luck": "rank", "format": "knockout"}, "cannot be ranked by"),
        ({"top": "4"}, "choose the competition"),
        ({"deadline": "2035-03-25T02:30", "zone": "Europe/Berlin"}, "does not exist"),
        ({"deadline": "2035-03-25T02:30", "zone": "Mars"}, "not a time zone"),
    ],
)
def test_a_refused_form_says_why_and_keeps_what_was_typed(course, wrong, refusal):
    answer = course.ask("/staff/new-tournament", TERMS | {"name": "cup"} | wrong)
    assert answer.status_code == 400 and refusal in said(answer)
    assert value_of("name", answer) == "cup"
    assert not course.store.competitions.all()


def test_a_members_refused_form_comes_back_with_the_status_of_its_error(course):
    course.ask("/staff/settings/policy", {"members_only": "on", "team_size": 2})
    answer = course.ask("/team/create", {"team": "Pair", "member": "Nobody"}, by="Ada")
    assert answer.status_code == 404 and "Nobody" in said(answer)
    assert (value_of("team", answer), value_of("member", answer)) == ("Pair", "Nobody")


@pytest.mark.parametrize("length", [1, 50_000])
def test_a_refusal_shows_no_page_that_its_sender_may_not_see(course, length):
    for by, path in ("Ada", "/staff/roster/invites"), ("Tess", "/staff/settings/policy"):
        answer = course.ask(path, {"member": "x" * length}, by=by)
        assert answer.status_code == 403 and "<h1>Forbidden</h1>" in answer.text


def test_an_admin_whose_large_form_meets_an_outage_is_not_told_to_sign_in(course):
    headers = {"Authorization": f"Bearer {course.token('admin')}", "Origin": course.web}
    address, redis = f"{course.web}/staff/announcements", course.store.redis
    # Redis then answers as a replica does that has lost its master.
    redis.config_set("replica-serve-stale-data", "no")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        redis.replicaof(*deaf.getsockname())
        try:
            form = {"text": "x" * 20_000}
            answer = patient_http.post(address, data=form, headers=headers)
        finally:
            redis.replicaof("no", "one")
            redis.config_set("replica-serve-stale-data", "yes")
    assert answer.status_code == 503 and "nothing is lost" in answer.json()["error"]


def test_a_form_that_is_refused_on_a_later_page_comes_back_on_that_page(course):
    for n in range(21):
        announcements.announce(course.store, course.admin, f"Lab {n}")
    page = course.ask("/staff/announcements?page=2").text
    action = re.findall(r'method="post" action="(.*?)"', page)[-1]
    assert f">{'x' * 20_000}</textarea>" in course.ask(action, {"text": "x" * 20_000}).text


def test_only_the_site_can_write_a_confirmation(course):
    def confirms(by, cookie):
        headers = {
            "Authorization": f"Bearer {tokens[by]}",
            "Cookie": f"arena-confirmation={cookie}",
        }
        return "see your name" in patient_http.get(course.web, headers=headers).text

    tokens = {name: course.token(name) for name in ("Ada", "Ben")}
    headers = {"Authorization": f"Bearer {tokens['Ada']}", "Origin": course.web}
    sent = patient_http.post(f"{course.web}/account/name", headers=headers)
    cookie = sent.cookies["arena-confirmation"]
    assert confirms("Ada", cookie)
    assert not confirms("Ben", cookie) and not confirms("Ada", cookie.rpartition(".")[0] + ".a")


def test_a_tournament_gets_the_terms_in_its_form(course):
    form = TERMS | {"name": "cup", "format": "swiss", "rounds": 3, "hidden": "on"}
    form |= {"rule_changes": "target=50, gin_bonus=20", "luck": "show", "graded": "false"}
    form |= {"deadline": "2035-07-01T12:00", "zone": "Europe/Berlin"}
    estimated = course.ask("/staff/new-tournament", form | {"estimate": 1})
    assert value_of("deadline", estimated) == "2035-07-01T12:00"
    assert not course.store.competitions.all()
    assert said(course.ask("/staff/new-tournament", form)) == "cup has been created."
    cup = course.store.competitions.get("cup")
    rules = decode_rules(cup.rules)
    assert (cup.format, cup.swiss_rounds, cup.hidden, cup.games) == ("swiss", 3, True, 10)
    assert (rules.target, rules.gin_bonus, cup.walkover_seconds, cup.luck) == (50, 20, 120, "show")
    assert cup.deadline.ToJsonString() == "2035-07-01T10:00:00Z"


def test_each_form_makes_its_change(course):
    kept, ada, ben = course.store, course.key("Ada"), course.key("Ben")
    course.upload("Ada", "ada", 70)
    course.create()

    def post(path, **form):
        answer = course.ask(f"/staff/{path}", form)
        assert answer.status_code == 200, said(answer)
        return answer

    post("teams/join", team="Pair", member=[ada])
    post("teams/join", team="pair", member=[ben])
    assert teams.show(kept, course.admin, "Pair").members == ["Ada", "Ben"]
    post("teams/leave", member=ben)
    post(f"members/{ben}/name", name="Benno")
    post(f"members/{ben}/id", roster_id="007")
    post(f"members/{ben}/role", role="assistant")
    post(f"members/{ben}/remove")
    m = kept.people.members.get(ben)
    assert (m.team, m.name, m.roster_id, m.role, m.removed) == ("", "Benno", "007", "assistant", 1)
    post(f"members/{ben}/restore")
    assert not kept.people.members.get(ben).removed

    post("new-ladder", **TERMS | {"games": ""}, name="main", pace=60, house_bots="on")
    assert (kept.competitions.get("main").games, kept.competitions.get("main").most_games) == (
        20,
        200,
    )
    post("competitions/main/entries", bot="ada")
    post("competitions/main/entries", bot="other", withdraw=1)
    states = {entry.bot: entry.state for entry in kept.competitions.entries("main").all()}
    assert states == {"ada": "active", "house": "active", "other": "withdrawn"}
    assert value_of("pace", post("competitions/main/pace", pause=1)) == "60"
    assert kept.competitions.get("main").pace == 0
    assert said(post("competitions/main/close")) == "main is closed."

    when = {"deadline": "2035-01-01T09:00", "zone": "Asia/Tokyo"}
    assert "09:00 JST" in said(post("competitions/cup/deadline", **when))
    assert kept.competitions.get("cup").deadline.ToJsonString() == "2035-01-01T00:00:00Z"
    course.reach_deadline()
    course.run()
    played = course.results().games
    post("rulings/void", match=1, reason="Power cut")
    assert course.results().games == played - 20
    post(f"rulings/{corrections.list_rulings(kept, course.admin)[-1].id}/undo")
    assert f"Counted {played} games" in said(post("competitions/cup/rebuild"))
    post("rulings/disqualify", bot="ada", competition="cup", reason="Copied")
    assert course.grades()["Ada"].note == "ada was disqualified."
    assert corrections.list_rulings(kept, course.caller("Cyd"))[-1].reason == ""
    post("competitions/cup/extension", member=course.key("Cyd"), **when)
    assert course.grades()["Cyd"].extended_until.ToJsonString() == "2035-01-01T00:00:00Z"

    post("announcements", text="Lab at 2")
    post("announcements", text="Not yet", preview=1)
    post("announcements/1", text="Lab at 3")
    assert [each.text for each in announcements.list_announcements(kept, Caller())] == ["Lab at 3"]
    post("announcements/1/remove")
    post("settings/policy", members_only="on", team_size=3, analyses_a_day=0)
    saved = post("settings/backup").content
    kept.redis.flushall()
    assert backup.restore(kept, io.BytesIO(saved)) == played
    assert (kept.people.policy().members_only, kept.people.policy().team_size) == (True, 3)
    assert kept.people.policy().analyses_a_day == 0
    assert not announcements.list_announcements(kept, Caller())


def test_a_gradebook_with_notes_is_sent_once_they_have_been_shown(course):
    course.upload("Ada", "ada", 90)
    course.create(against=["house"], graded=True)
    course.reach_deadline()
    course.run()
    path, form = "/staff/competitions/cup/grades", {"format": "moodle", "share": 10}
    course.enrol("Eve")
    members.set_roster_id(course.store, course.admin, "Eve", "=5")
    notes = course.ask(path, form, by="Tess")
    assert "for Moodle: Eve" in notes.text and value_of("share", notes) == "10"
    file = course.ask(path, form | {"noted": 1}, by="Tess")
    assert {row[1]: row[-1] for row in csv.reader(io.StringIO(file.text))}["00Ada"] == "9"
    assert "worth" in said(course.ask(path, form | {"share": "ten"}, by="Tess"))
    missing = course.ask(f"{path}?missing=1", by="Tess").text
    assert "00Ben" in missing and "00Ada" not in missing


def test_similar_entries_follow_the_version_that_counts(course):
    def leads():
        return course.ask("/staff/competitions/cup/similar", by="Tess").text.count("The same files")

    course.upload_files("Ada", "ada", {"bot.py": b"one"})
    course.upload_files("Ben", "Copy", {"mine.py": b"one"})
    course.create()
    assert leads() == 1
    course.upload_files("Ben", "Copy", {"mine.py": b"two"})
    assert leads() == 0


def test_a_lead_names_the_command_that_wrote_a_bot_as_code(course, tmp_path):
    run_here(tmp_path, "new", "fresh")
    course.upload_files("Ada", "ada", {"bot.py": (tmp_path / "fresh/bot.py").read_bytes()})
    course.create()
    page = course.ask("/staff/competitions/cup/similar", by="Tess").text
    assert "The same files as the bot that <code>arena new</code> writes" in page


def test_source_is_shown_as_far_as_it_is_text(course):
    files = {"bot.py": b"\xef\xbb\xbfone\r\ntwo\n", "net.bin": b"\0\1", "long.txt": b"x\n" * 9000}
    course.upload_files("Ada", "ada", files)

    def shown(query):
        return course.ask(f"/staff/bots/ada?{query}", by="Tess").text

    assert "<span>one\n</span><span>two\n</span>" in shown("")
    assert "is not text" in shown("file=net.bin")
    assert "only the start" in shown("file=long.txt")
    assert "no file called" in shown("file=other.py")
    assert "no version 2" in shown("version=2")
    assert read_archive(course.ask("/staff/bots/ada/source.zip", by="Tess").content) == files


def class_list():
    firsts = ["Amara", "Björn", "Chen", "Dmitri", "Esperanza", "Farid", "Grace", "Hyun-woo"]
    lasts = ["Okafor", "Lindqvist", "Wei", "O’Neill", "de la Cruz", "Nakamura", "Patel"]
    names = [f"{first} {last}" for first in firsts for last in lasts]
    rows = [f"{name},{4100 + n},s{n}@example.org,Lab {n % 3 + 1}" for n, name in enumerate(names)]
    roster = "\n".join(["Name,Student ID,Email,Section", *rows, "Points Possible,,,"])
    return names, roster


def test_the_pages_in_a_browser(course, page):
    """Empty, and then with sixty students and with markup wherever someone can type."""

    def check(state, *paths):
        for path in paths:
            assert page.goto(f"{course.web}/staff{path}").ok
            assert not page.locator("#made").count()
            check_page(page, f"staff-{state}{re.sub(r'[^a-z]+', '-', path)[:28]}")

    lists = ["", "/roster", "/teams", "/submissions", "/rulings", "/announcements"]
    course.sign_in(page, "admin")
    for name in ("Ada", "Ben", "Cyd", "Dee"):
        transaction(course.store.people.members.delete)(course.key(name))
    check("empty", "", "/health", "/runtimes", "/new-ladder", "/new-tournament", "/roster/add")

    kept, (names, roster) = course.store, class_list()
    file = {"name": "<b id=made>.csv", "mimeType": "text/csv", "buffer": roster.encode()}
    page.get_by_label("Roster file").set_input_files(file)
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_text("<b id=made>.csv")).to_be_visible()
    check_page(page, "staff-preview")
    page.get_by_role("button", name="Import this roster").click()
    expect(page.get_by_role("link", name="Download invites.csv")).to_be_visible()
    check_page(page, "staff-invites")

    course.enrol("Ada", "Ben", "Cyd", MARKUP)
    teams.create(kept, course.admin, f"{MARKUP} team", ["Ada", MARKUP])
    for n in range(5):
        teams.create(kept, course.admin, f"Knockers {n + 1}", names[2 * n : 2 * n + 2])
    for n, name in enumerate(["Ada", *names[:20:2]]):
        source = (
            f"# </pre>{MARKUP}\nfrom arena.sdk import Bot\n\nclass Mine(Bot):\n    n = {n % 9}\n"
        )
        course.upload_files(name, f"bot-{n}", {"bot.py": source.encode(), MARKUP: b""}, 95 - 9 * n)
    kept.bots.append_log("bot-0", f"</pre>{MARKUP}")
    course.create(pass_against="house", luck="show")
    course.reach_deadline()
    course.run()
    coming = Competition(name="project", graded=True, deadline=from_now(86_400))
    creating.create_tournament(kept, course.admin, Creation(competition=coming))
    corrections.disqualify(kept, course.admin, "bot-9", "cup", MARKUP)
    announcements.announce(kept, course.caller("Tess"), f"# Lab\nIt is at **two**. {MARKUP}")
    members.remove(kept, course.admin, "Cyd")
    cup = "/competitions/cup"
    check("full", *lists, "/settings", f"/members/{course.key(MARKUP)}", "/bots/bot-0")
    creating.create_ladder(kept, course.admin, Creation(competition=Competition(name="main")))
    check("full", "/competitions/main", "/competitions/project", f"{cup}/grades", f"{cup}/similar")
    check("full", "/gradebook", f"{cup}/grades/{course.key(MARKUP)}")


def test_an_assistant_is_offered_only_what_they_may_use(course):
    course.upload_files("Ada", "ada", {"bot.py": b""})
    course.create()
    course.extend("Ben")
    announcements.announce(course.store, course.admin, "Welcome")
    seen, to_see, actions = set(), {"/staff"}, set()
    while to_see:
        seen.add(path := to_see.pop())
        answer = course.ask(path, by="Tess")
        assert answer.status_code == 200, path
        if "html" in answer.headers["content-type"]:
            to_see |= set(map(unescape, re.findall(r'href="(/staff.*?)"', answer.text))) - seen
            actions |= set(re.findall(r'method="post" action="(.*?)"', answer.text))
    assert {"/staff/health", "/staff/bots/ada?version=1"} <= seen
    assert actions == {
        "/staff/announcements",
        "/staff/competitions/cup/extension",
        "/staff/competitions/cup/grades",
        "/staff/roster/invites",
        "/staff/teams/join",
    }


def test_an_admin_changes_runtimes_and_the_rules_for_packages(course):
    def post(path="", **form):
        return course.ask(f"/staff/runtimes{path}", form)

    post(name="torch", image="torch:2")
    page = post("/named/torch", image="torch:2", memory_mb="2048", cpus="")
    assert "torch: torch:2, with 2,048 MiB" in page.text
    refused = post("/named/python", memory_mb="lots")
    assert "whole number" in said(refused) and 'value="lots"' in refused.text
    assert "torch:2" not in post("/named/torch", image="torch:2", reset=1).text
    page = post("/packages", allow="scipy\r\npandas", index="https://me:secret@index.test/simple")
    assert "only pandas, scipy and what they need, from https://index.test/simple." in page.text
    assert "secret" not in page.text
