"""One module, so that one arena serves all of it."""

import gzip
import json
import re
import socket
import subprocess
import sys
import sysconfig
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

import sample_bots
from arena.runner.archive import LARGEST_ARCHIVE
from arena.service.limits import REQUEST_BURST
from arena.v1.arena_pb2 import PolicyChange
from tests.browser import PHONE
from tests.waiting import eventually

HOSTILE = "</pre></title><img src=x onerror=alert(1)>\"'&amp;"
GOOD_BOT = Path(sample_bots.__file__).with_name("heuristic.py")


def sign_in(page, arena, secret):
    page.goto(f"{arena.web}/submit")
    page.get_by_label("Token or invite").fill(secret)
    page.get_by_role("button", name="Sign in").click()


def upload(page, name, file):
    form = page.locator("#upload")
    form.get_by_label("Name").fill(name)
    form.get_by_label("File").set_input_files(file)
    form.get_by_role("button", name="Upload").click()


def set_policy(arena, **switches):
    arena.admin.call(arena.admin.admin.SetPolicy, PolicyChange(**switches))


def test_from_an_invite_to_a_downloaded_replay(arena, page, web):
    sign_in(page, arena, str(replace(arena.address, token=arena.add_member("Ada"))))
    upload(page, "ada-bot", GOOD_BOT)
    expect(page.locator("#versions")).to_contain_text("plays now", timeout=90_000)
    page.get_by_role("link", name="main").click()
    expect(page.locator("#standings tr", has_text="ada-bot").get_by_role("img")).to_be_visible(
        timeout=90_000
    )
    page.get_by_title("ada-bot against simple").click()
    listed = page.locator(".games a").all_text_contents()
    game, number, hand = next(
        (game, number, hand)
        for game in (web.get(f"/api/v1/games/{game_id}").json() for game_id in listed)
        for number, hand in enumerate(game["hands"])
        if any(hand["layoffs"])
    )
    page.get_by_role("link", name=game["id"], exact=True).click()
    expect(page.get_by_text("Deal verified")).to_be_visible()
    for _ in range(number + 1):
        page.get_by_role("button", name="Showdown").click()
    laid_off = page.locator(".layoffs [data-card]").evaluate_all("c => c.map(n => n.dataset.card)")
    assert sorted(laid_off) == sorted(" ".join(hand["layoffs"]).split())
    so_far = game["hands"][: number + 1]
    scores = [sum(h["points"] for h in so_far if h["winner"] == seat) for seat in (0, 1)]
    assert [int(total) for total in page.locator("tfoot td").all_text_contents()] == scores
    with page.expect_download() as download:
        page.get_by_role("link", name="Download replay").click()
    assert json.loads(download.value.path().read_text()) == game


def test_hostile_names_and_errors_stay_text_and_errors_stay_private(arena, page, web, tmp_path):
    (tmp_path / "bad.py").write_text(f"raise RuntimeError('private' + {HOSTILE!r})")
    sign_in(page, arena, arena.add_member(HOSTILE))
    upload(page, "broken", tmp_path / "bad.py")
    expect(page.locator("#versions pre")).to_contain_text(f"private{HOSTILE}", timeout=90_000)
    expect(page.locator("#state")).to_contain_text(HOSTILE)
    expect(page.locator("img")).to_have_count(0)
    for path in ("/bots", "/bots/broken", "/api/v1/bots/broken"):
        assert "broken" in web.get(path).text and "private" not in web.get(path).text
    assert "<img" not in web.get("/games", params={"bot": HOSTILE}).text


def test_a_newcomer_registers_and_manages_a_remote_bot(arena, page, web):
    assert web.post("/register", data={"name": "Bo"}).status_code == 403
    set_policy(arena, open_registration=True)
    page.goto(f"{arena.web}/sign-in")
    page.get_by_label("Your name").fill("Bo")
    page.get_by_role("button", name="Become a member").click()
    expect(page.locator("pre")).to_contain_text("arena login arena://")
    page.get_by_role("link", name="Submit").click()
    page.locator("#remote").get_by_label("Name").fill("far")
    page.get_by_role("button", name="Register a remote bot").click()
    old = {"Authorization": f"Bearer {page.locator('pre').inner_text().split()[-1]}"}
    assert web.get("/api/v1/bots", headers=old).status_code == 200
    page.get_by_role("link", name="Continue").click()
    page.get_by_role("button", name="Leave").click()
    page.get_by_role("button", name="Join main").click()
    expect(page.get_by_text("active")).to_be_visible()
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Replace token").click()
    expect(page.get_by_text("shown only once")).to_be_visible()
    assert web.get("/api/v1/bots", headers=old).status_code == 401
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("link", name="Sign in")).to_be_visible()


def test_pages_fit_a_phone_and_run_no_inline_script(arena, page):
    page.set_viewport_size(PHONE)
    for path in ("", "start", "bots", "bots/simple", "games?bot=simple", "tournaments/cup"):
        assert page.goto(f"{arena.web}/{path}").ok
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"], path
    with page.expect_console_message(lambda line: "Content Security Policy" in line.text):
        page.evaluate("document.body.setAttribute('onclick', 'window.ran = true')")
        page.evaluate("document.body.click()")
    assert page.evaluate("window.ran") is None
    page.complaints.clear()


@pytest.mark.parametrize(
    "headers",
    [{"Origin": "https://elsewhere.example"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}],
)
def test_forms_from_other_sites_are_refused(arena, web, headers):
    assert (
        "httponly"
        in web.post("/sign-in", data={"token": arena.token}).headers["set-cookie"].lower()
    )
    for path in ("/submit/remote", "/submit/upload", "/sign-in", "/sign-out", "/bots/simple/leave"):
        assert web.post(path, data={"name": "forged"}, headers=headers).status_code == 403
    assert web.get("/bots/forged").status_code == 404


def test_signing_in_leads_only_to_this_site(arena, web):
    for back, led_to in [("/bots", "/bots"), ("//x.example", "/"), ("/\\x.example", "/")]:
        answer = web.post("/sign-in", params={"next": back}, data={"token": f" {arena.token}\n"})
        assert answer.headers["location"] == led_to
    assert web.post("/sign-in", data={"token": "wrong"}).status_code == 401


def test_members_only_closes_every_route(arena, web):
    routes = [re.sub(r"{\w+}", "cup", path) for path in web.get("/openapi.json").json()["paths"]]
    routes += ["/", "/start", "/bots", "/bots/simple", "/games", "/games/1-0", "/tournaments/cup"]
    set_policy(arena, members_only=True)
    try:
        assert {web.get(path).status_code for path in [*routes, "/install/x"]} == {401}
        web.post("/sign-in", data={"token": arena.add_member("Cy")})
        assert "Download the package" in web.get("/start").text
    finally:
        set_policy(arena, members_only=False)


def test_unknown_things_are_plain_404s(web):
    for path in ("/x", "/bots/x", "/ladders/cup", "/games/999999-1", "/games/x", "/games?bot=x"):
        answer = web.get(path)
        assert (answer.status_code, "Not found" in answer.text) == (404, True), path
    assert web.get("/api/v1/bots/x").json() == {"error": "There is no bot called 'x'."}


def test_json_routes_page_and_agree_with_the_downloads(web):
    games, before = [], ""
    while before is not None:
        found = web.get(f"/api/v1/games?competition=cup&limit=5&before={before}").json()
        games, before = games + found["items"], found["next"]
    lines = gzip.decompress(web.get("/api/v1/replays.jsonl.gz?competition=cup").content)
    ids = [json.loads(line)["id"] for line in lines.splitlines()]
    assert [game["id"] for game in games] == ids[::-1] and len(ids) == 12
    first = web.get("/api/v1/competitions/cup/standings?limit=1").json()
    assert (first["total"], first["next"]) == (2, 1)
    rows = web.get("/api/v1/competitions/cup/standings.csv").text.splitlines()
    assert rows[1].split(",")[1] == first["items"][0]["bot"]
    assert web.get("/api/v1/bots?limit=101").status_code == 400
    for route in web.get("/openapi.json").json()["paths"]:
        name = "simple" if "/bots" in route else "cup"
        path = route.format(name=name, bot="simple", game_id=ids[0])
        assert web.get(path, params={"competition": "cup"}).status_code == 200, path


def test_an_oversized_upload_is_refused_before_it_is_sent(arena, web):
    url = web.base_url
    with socket.create_connection((url.host, url.port), timeout=30) as connection:
        connection.sendall(
            f"POST /submit/upload HTTP/1.1\r\nHost: {url.host}\r\nSec-Fetch-Site: same-origin\r\n"
            f"Authorization: Bearer {arena.token}\r\n"
            f"Content-Length: {2 * LARGEST_ARCHIVE}\r\n\r\n".encode()
        )
        assert connection.recv(12) == b"HTTP/1.1 429"
    assert web.post("/submit/upload", files={"file": ("a.py", b"")}).status_code == 401


def test_a_flood_of_requests_is_slowed(arena, web):
    web.headers["Authorization"] = f"Bearer {arena.add_member('Di')}"
    assert {web.get("/api/v1/games/x").status_code for _ in range(REQUEST_BURST)} == {404}
    eventually(lambda: web.get("/api/v1/games/x").status_code == 429, every=0)
    assert web.get("/static/site.css").status_code == 200


def test_the_start_page_installs_a_package_that_plays(web, tmp_path):
    address = re.search(r"pip install (\S+\.whl)", web.get("/start").text)[1]
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--no-compile"]
    subprocess.run([*pip, "--target", tmp_path / "lib", address], check=True)
    # -S leaves out the editable install; the dependencies are found by path.
    played = subprocess.run(
        [sys.executable, "-S", "lib/bin/arena", "play", "simple", "expert", "--games=2", "--json"],
        env={"PYTHONPATH": f"{tmp_path / 'lib'}:{sysconfig.get_path('purelib')}"},
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        check=True,
    )
    assert json.loads(played.stdout)["games"] == 2
