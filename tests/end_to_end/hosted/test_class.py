"""A class, through the commands and the browser: its roster, its invites and its teams."""

import csv
import time

import pytest
from playwright.sync_api import expect

from arena.address import Address
from tests import patient_http
from tests.browser import browser, page  # noqa: F401
from tools.harness.command import refusal
from tools.harness.running import Arena
from tools.harness.waiting import eventually

ROSTER = """\
Student,ID,SIS User ID,SIS Login ID,Section
    Points Possible,,,,
"King, Ada",31,0099042,ada@private.test,Secret Lab
"Ray, Bo",32,0099043,bo@private.test,Secret Lab
"Wu, Cy",33,0099044,cy@private.test,Secret Lab
"Student, Test",39,,c0ffee,Secret Lab
"""


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    with Arena(tmp_path_factory.mktemp("class")) as running:
        yield running
    assert "Traceback" not in running.log.read_text()


@pytest.fixture(scope="module")
def invites(arena):
    """The rows of the invites file, by first name."""
    (arena.folder / "canvas.csv").write_text(ROSTER)
    importing = "admin", "member", "import", "canvas.csv", "--out", "invites.csv"
    preview = arena.run(*importing, "--dry-run").stdout
    assert "Ada King" in preview and "Line 6 would be skipped (Student, Test" in preview
    assert len(arena.json(*importing)["members"]) == 3
    with (arena.folder / "invites.csv").open(encoding="utf-8-sig") as file:
        return {row["name"].split()[0]: row for row in csv.DictReader(file)}


def token(invite):
    return Address.parse(invite["invite"]).token


def test_a_sign_in_link_survives_a_scanner_and_is_never_in_a_request_line(arena, invites, page):  # noqa: F811
    ada = invites["Ada"]
    assert list(ada) == ["name", "roster_id", "invite", "email", "sign_in_link"]
    assert ada["email"] == "ada@private.test"
    link, code = ada["sign_in_link"], ada["sign_in_link"].partition("#")[2]
    assert link == f"{arena.web}/welcome#{code}" and token(ada) not in link
    assert "Open it in a browser" in refusal(arena.run("login", link))
    requests = []
    page.context.on("request", lambda request: requests.append(request))
    page.context.new_page().goto(link, wait_until="networkidle")  # a scanner that runs scripts

    page.goto(link)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("heading", name="Welcome, Ada King")).to_be_visible()
    shown = page.locator("pre").inner_text().removeprefix("arena login ")
    assert arena.json("team", "show", token=token({"invite": shown}))["members"] == ["Ada King"]
    page.goto(f"{arena.web}/account")
    assert "revoked" in refusal(arena.run("team", "show", token=token(ada)))
    ada["invite"] = shown
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    assert not any(code in each.url + each.headers.get("referer", "") for each in requests)

    again = patient_http.post(link, data={"link": link}, headers={"Origin": arena.web})
    assert again.status_code == 401 and "link does not work" in again.text


def test_a_pair_shares_a_bot_and_sees_nothing_private_of_each_other(arena, invites):
    ada, bo = token(invites["Ada"]), token(invites["Bo"])
    arena.submit_remote("ours", ada)
    said = arena.run("team", "create", "Two Aces", "Bo Ray", token=ada).stdout
    assert "arena team join 'Two Aces'" in said
    assert arena.json("team", "show", token=bo)["invitations"] == ["Two Aces"]
    assert arena.json("team", "join", "Two Aces", token=bo)["bots"] == ["ours"]
    arena.create("tournament", "cup", deadline={"seconds": int(time.time()) + 3600})

    commands = ["team list", "team show", "bots", "tournament show cup", "rulings", "status"]
    seen = [str(arena.json(*command.split(), token=bo)) for command in commands]
    paths = ["/", "/bots", "/bots/ours", "/account", "/tournaments/cup", "/standings/cup.csv"]
    paths += ["/api/v1/bots", "/api/v1/bots/ours", "/api/v1/competitions/cup", "/metrics"]
    with patient_http.Client(headers={"Authorization": f"Bearer {bo}"}) as site:
        seen += [site.get(arena.web + path, timeout=60).raise_for_status().text for path in paths]
    assert "Ada King" in "".join(seen)
    for private in ("0099042", "ada@private.test", "Secret Lab"):
        assert private not in "".join(seen)
        assert private in arena.run("admin", "member", "list").stdout
    assert "Only an admin" in refusal(arena.run("admin", "member", "list", token=bo))


def test_a_removed_student_s_bot_leaves_the_lobby(arena, invites):
    connected = arena.connect("simple", arena.submit_remote("cys", token(invites["Cy"])))
    eventually(lambda: "cys" in arena.online(), 120)
    arena.json("admin", "member", "remove", "cy@private.test")
    assert connected.wait(120) != 0 and "has been removed" in connected.log.read_text()
    [removed] = arena.json("admin", "member", "list", "--removed")["members"]
    assert removed["name"] == "Cy Wu"

    arena.json("admin", "member", "restore", "0099044")
    arena.json("admin", "member", "rename", "Cy Wu", "Cyd Wu")
    helper = arena.json("admin", "member", "add", "Tam", "--role", "assistant")["token"]
    [new] = arena.json("admin", "member", "invite", "Cyd Wu", token=helper)["members"]
    assert not new["token"]
    assert arena.json("team", "show", token=arena.use_invite(new["invite"]))["bots"] == ["cys"]
    assert "can be used once" in refusal(arena.run("login", new["invite"]))
    assert arena.json("admin", "member", "role", "Tam", "member")["role"] == "member"
    assert arena.json("admin", "policy", "--team-size", "3")["team_size"] == 3
