"""Signing up within an admin's limits, the arena's rules, and how a member appears."""

import os

import pytest

from arena.address import Address
from arena.errors import ArenaError, Duplicate, Forbidden, OverLimit
from arena.server.access import arena_rules
from arena.server.access.callers import Caller
from arena.server.access.names import check_not_official
from arena.server.accounts import linking, signing_up
from arena.server.competitions import creating, entering
from arena.server.people import members, profiles, teams
from arena.server.results import exports
from arena.v1.arena_pb2 import Creation, PolicyChange
from arena.v1.identities_pb2 import Identity
from arena.v1.sign_ups_pb2 import ProfileChange
from arena.v1.things_pb2 import Competition
from tests import patient_http
from tests.server.service.entering_class import course  # noqa: F401
from tests.server.store.test_scripts import store, url  # noqa: F401
from tests.server.web.site_only import serving
from tools.harness.command import document, refusal, run_here

# ruff: noqa: F811

ADDRESS = Address("localhost:1")


def allow(course, **limits):
    change = PolicyChange(open_registration=True, **limits)
    return members.set_policy(course.store, course.admin, change)


def account(email):
    return Identity(issuer="https://id.test", subject=email or "1", provider="uni", email=email)


def sign_up(course, name, email, **more):
    application = signing_up.Application(name, identity=account(email), **more)
    return signing_up.sign_up(course.store, ADDRESS, application)


def browser(site, token=""):
    headers = {"Origin": site, "Accept": "text/html"}
    headers |= {"Authorization": f"Bearer {token}"} if token else {}
    return patient_http.Client(base_url=site, headers=headers, follow_redirects=True)


@pytest.mark.parametrize(
    "name",
    [
        *("Organisers (official)", "ORGANIZERS", "0rganisers", "The staff", "a d m i n", "Admin_1"),
        *("\N{CYRILLIC SMALL LETTER A}dmin", "ArenaStaff", "Órganiser", "Gin Arena team"),
        *("Winter Cup support", "Offici\u200dal", "(erased)"),
    ],
)
def test_no_one_can_pass_as_the_organisers(name):
    with pytest.raises(ArenaError, match="organisers"):
        check_not_official(name, "Winter Cup")


@pytest.mark.parametrize(
    "name", ["Ann Stafford", "Badminton Club", "World Health Organization", "李明", "Winter", ""]
)
def test_an_ordinary_name_is_not_taken_for_theirs(name):
    check_not_official(name, "Winter Cup")


def test_every_name_that_a_member_chooses_is_checked(course):
    store, fake = course.store, "Organisers (official)"
    allow(course)
    for attempt in (
        lambda: signing_up.register(store, ADDRESS, fake),
        lambda: signing_up.register(store, ADDRESS, "Eve", display_name=fake),
        lambda: signing_up.register(store, ADDRESS, "Eve", affiliation=fake),
        lambda: profiles.set_profile(store, course.caller("Ben"), ProfileChange(display_name=fake)),
        lambda: teams.create(store, course.caller("Ben"), fake, []),
    ):
        with pytest.raises(ArenaError, match="organisers"):
            attempt()
    profiles.set_profile(store, course.caller("Ben"), ProfileChange(display_name="Knocker"))
    for taken in ("tess", "KNOCKER", "pair"):
        with pytest.raises(Duplicate):
            profiles.set_profile(store, course.caller("Cyd"), ProfileChange(display_name=taken))
    change = ProfileChange(member="Cyd", affiliation="Staff College")
    assert profiles.set_profile(store, course.admin, change).affiliation == "Staff College"


def test_domains_take_only_verified_addresses_within_them(course):
    assert allow(course, email_domains="@Uni.edu, lab.org").email_domains == ["uni.edu", "lab.org"]
    for email in ("", "eve@muni.edu", "eve@uni.edu.test", "uni.edu@else.test"):
        with pytest.raises(Forbidden):
            sign_up(course, "Eve", email)
    with pytest.raises(Forbidden, match="in a browser"):
        signing_up.register(course.store, ADDRESS, "Eve")
    assert not sign_up(course, "Eve", "eve@cs.uni.edu").token
    assert linking.sign_in(course.store, account("eve@cs.uni.edu")).member.name == "Eve"
    with pytest.raises(Duplicate, match="Sign in with it"):
        sign_up(course, "Eva", "eve@cs.uni.edu")
    with pytest.raises(ArenaError, match="not a domain"):
        allow(course, email_domains="eve@uni.edu")


def test_a_verified_newcomer_can_wait_for_approval(course):
    allow(course, verified_only=True, needs_approval=True)
    assert sign_up(course, "Eve", "eve@uni.edu").waiting
    with pytest.raises(Forbidden, match="yet to approve"):
        linking.sign_in(course.store, account("eve@uni.edu"))
    signing_up.approve(course.store, course.admin, ["eve@uni.edu"])
    assert linking.sign_in(course.store, account("eve@uni.edu")).member.name == "Eve"


def test_rules_must_be_accepted_again_unless_they_were_only_corrected(course):
    store = course.store
    arena_rules.post(store, course.admin, "Be kind.")
    with pytest.raises(Forbidden, match="accept this arena's rules"):
        course.send("Ben", "bee")
    before = store.time.nanoseconds()
    [accepted] = arena_rules.accept(store, course.caller("Ben"), 1).accepted_rules
    assert before <= accepted.at.ToNanoseconds() <= store.time.nanoseconds()
    arena_rules.post(store, course.admin, "Be kind!", correction=True)
    course.submit("Ben", "bee")
    arena_rules.post(store, course.admin, "Pay up.")
    with pytest.raises(Forbidden):
        course.promote("Ben", "bee", 1)
    with pytest.raises(ArenaError, match="have changed"):
        arena_rules.accept(store, course.caller("Ben"), 2)
    arena_rules.post(store, course.admin, "")
    course.submit("Ben", "bee")


def test_a_team_shares_its_uploads_for_the_day(course):
    allow(course, uploads_a_day=2)
    course.submit("Ada", "ace")
    course.submit("Dee", "deuce", files="same")
    assert course.send("Dee", "deuce", files="same").version == 1  # which is nothing new
    with pytest.raises(OverLimit, match=r"2 new versions in 24 hours.*again in 2[34] h"):
        course.send("Ada", "ace")
    assert course.store.bots.get("ace").versions == 1
    course.submit("Ben", "bee")


def test_a_public_challenge_from_the_site(course):
    store = course.store
    creating.create_ladder(store, course.admin, Creation(competition=Competition(name="main")))
    with (
        serving(store, public=True) as (site, _),
        browser(site, members.first_admin_token(store)) as admin,
        browser(site) as eve,
    ):
        assert "Sign up" not in eve.get("/").text
        admin.post("/staff/sign-up", data={"open_registration": "on", "needs_approval": "on"})
        admin.post("/staff/sign-up/rules", data={"text": "No **collusion**."})
        assert 'href="/sign-up"' in eve.get("/competitions").text
        assert "No <strong>collusion</strong>" in eve.get("/sign-up").text
        form = {"name": "Eve Real", "display_name": "<Knocker>", "affiliation": "Gin & Co"}
        refused = eve.post("/sign-up", data=form).text
        assert "must accept the rules" in refused and 'value="Eve Real"' in refused
        waiting = eve.post("/sign-up", data=form | {"accepted_rules": 1}).text
        token = waiting.partition("arena://")[2].partition("@")[0]
        assert "yet to approve" in eve.post("/sign-in", data={"token": token}).text
        eve.post("/sign-up", data={"name": "Spam", "accepted_rules": 1})

        keys = {member.name: member.key for member in store.people.members.all()}
        assert "Gin &amp; Co" in admin.get("/staff/sign-up").text
        admin.post("/staff/sign-up/approve", data={"member": keys["Eve Real"]})
        for name, status in ("Eve Real", 400), ("Spam", 200):
            verdict = {"member": keys[name], "decline": 1}
            assert admin.post("/staff/sign-up/approve", data=verdict).status_code == status
        assert "Spam" not in admin.get("/staff/roster").text
        assert "Version 1 was accepted" in admin.get(f"/staff/members/{keys['Eve Real']}").text

        course.upload("Eve Real", "eves", 50)
        entering.join(store, course.caller("Eve Real"), "main", "ladder", "eves")
        course.step("main")
        page = eve.get("/ladders/main").text + eve.get("/bots/eves").text
        assert "&lt;Knocker&gt; (Gin &amp; Co)" in page and "Eve Real" not in page
        assert b"<Knocker>,Gin & Co" in exports.standings_csv(store, Caller(), "main")

        admin.post("/staff/sign-up/rules", data={"text": "New rules."})
        assert "read and accept" in eve.post("/sign-in", data={"token": token}).text
        assert "I accept these rules" in eve.get("/rules").text
        assert "read and accept" not in eve.post("/rules", data={"version": 2}).text
        assert "been saved" in eve.post("/account/profile", data={"display_name": "E"}).text

        closing = "/staff/competitions/main/closing-time"
        assert "closes on" in admin.post(closing, data={"deadline": "2040-01-01T12:00"}).text
        assert "closes on" in eve.get("/ladders/main").text
        assert "has no closing time" in admin.post(closing, data={"never": 1}).text


def test_a_new_token_is_shown_even_if_it_cannot_be_saved(course, tmp_path):
    with serving(course.store) as (_, target):
        token, address = members.first_admin_token(course.store), str(Address.parse(target))
        (tmp_path / "invite.txt").write_text(f"{address}\r\n", encoding="utf-16")  # as PowerShell
        assert "as admin" in run_here(tmp_path, "login", "invite.txt", "--token", token).stdout
        (tmp_path / f"config/gin-arena/.login.{os.getpid()}").mkdir()  # in the new file's way
        done = run_here(tmp_path, "token", "rotate", "--json")
        assert "Cannot write" in done.stderr
        assert run_here(tmp_path, "bots", token=document(done, 1)["token"]).returncode == 0


def test_a_public_challenge_from_the_terminal(course, tmp_path):
    (tmp_path / "rules.md").write_bytes("\ufeffSoyez gentils.\r\nÇa suffit.\r\n".encode())
    with serving(course.store) as (_, target):
        token, address = members.first_admin_token(course.store), str(Address.parse(target))

        def admin(*words):
            return document(run_here(tmp_path, *words, "--json", url=address, token=token))

        def eve(*words):
            return run_here(tmp_path, *words)

        admin("admin", "policy", "--open-registration", "--approval", "--verified-only")
        assert "in a browser" in refusal(eve("login", address, "--register", "Eve"))
        admin("admin", "policy", "--unverified-too")
        assert admin("admin", "post-rules", "rules.md")["text"] == "Soyez gentils.\nÇa suffit."
        assert "--accept-rules" in refusal(eve("login", address, "--register", "Eve"))
        assert "approve" in eve("login", address, "--register", "Eve", "--accept-rules").stdout
        assert "yet to approve" in refusal(eve("bots"))
        assert [m["name"] for m in admin("admin", "member", "waiting")["members"]] == ["Eve"]
        admin("admin", "member", "approve", "Eve")
        assert "Ça suffit." in eve("rules").stdout
        assert "Version 1 was accepted" in eve("rules", "--accept").stdout
        assert "is shown as Evie" in eve("profile", "--display-name", "Evie").stdout
        assert eve("my-data").returncode == 0 and (tmp_path / "arena-data.zip").exists()

        made = admin("ladder", "create", "main", "--closes", "2040-01-01 12:00 UTC")
        assert made["competition"]["closes_at"] == "2040-01-01T12:00:00Z"
        assert "closes on" in eve("ladder", "show", "main").stdout
        assert "closes_at" not in admin("ladder", "close-at", "main", "never")

        assert "--yes" in refusal(eve("admin", "member", "erase", "Eve"))
        admin("admin", "member", "erase", "Eve", "--yes")
        assert "token is wrong" in refusal(eve("bots"))
