import re

import pytest
from playwright.sync_api import expect

from arena.viewer import SCRIPTS, STATIC, viewer_markup
from tests.browser import PHONE, PROJECTOR, check_page
from tests.viewer.games import played, walkover

# In hand 1, bob takes 8C at move 21. Ada knocks at move 24 with 4 left; bob lays off three cards.
GAME = played(40)
HOSTILE = "</script></template></title><img src=x onerror=alert(1)><!--\"'&amp;\u2028"


def cards(page, where):
    return page.locator(f"{where} [data-card]").evaluate_all(
        "nodes => nodes.map(node => node.dataset.card).join(' ')"
    )


def place(page):
    return page.get_by_role("slider").get_attribute("aria-valuetext")


def caption(page):
    return page.get_by_role("status")


def totals(page):
    return [int(total) for total in page.locator("tfoot td").all_text_contents()]


def test_stepping_to_a_knock_shows_the_layoffs_and_the_score(show):
    page = show(GAME, at="hand=1&move=22")
    expect(page.get_by_text("Deal verified")).to_be_visible()
    page.get_by_role("button", name="Next move").click(click_count=2)
    expect(caption(page)).to_contain_text("ada knocks")
    assert totals(page) == [0, 0]
    page.get_by_role("button", name="Next move").click()
    assert cards(page, ".near") == "AC 2C 3C 4C 5C 4S 5S 6S 7S 3D 3H 3S 4D"
    assert cards(page, ".far .layoffs") == "AC 2C 4S"
    assert cards(page, ".far .meld") == "6C 7C 8C"
    assert cards(page, ".far .deadwood") == "2D 4H 5D 6H"
    expect(page.get_by_role("img", name="laid off")).to_have_count(3)
    expect(page.get_by_role("img", name="ace of clubs, laid off")).to_be_visible()
    expect(page.get_by_role("group", name="Deadwood 17")).to_be_visible()
    expect(caption(page)).to_contain_text("17 − 4 = 13 points")
    assert totals(page) == [13, 0]
    page.get_by_role("button", name="Previous move").click()
    assert totals(page) == [0, 0]


def test_keys(show):
    page = show(GAME)
    for key, where in [
        ("ArrowLeft", "Hand 1 of 14 · The deal"),
        ("ArrowRight", "Hand 1 of 14 · Move 1"),
        ("Shift+ArrowRight", "Hand 2 of 14 · The deal"),
        ("s", "Hand 2 of 14 · Showdown"),
        ("Shift+ArrowLeft", "Hand 2 of 14 · The deal"),
        ("ArrowLeft", "Hand 1 of 14 · Showdown"),
        ("End", "Hand 14 of 14 · Game over"),
        ("ArrowRight", "Hand 14 of 14 · Game over"),
        ("Home", "Hand 1 of 14 · The deal"),
    ]:
        page.keyboard.press(key)
        assert place(page) == where, key
    page.keyboard.press("v")
    expect(page.get_by_role("button", name="As ada")).to_have_attribute("aria-pressed", "true")


def test_play_runs_until_paused_or_over(show):
    page = show(GAME, at="hand=14&move=999")
    page.clock.install(time=0)
    page.clock.pause_at(60)
    page.keyboard.press("Space")
    page.clock.run_for(1700)
    assert place(page) == "Hand 1 of 14 · Move 2"
    page.get_by_role("button", name="Speed").click()
    page.clock.run_for(1600)
    page.get_by_role("button", name="Pause").click()
    page.clock.run_for(5000)
    assert place(page) == "Hand 1 of 14 · Move 5"
    page.keyboard.press("End")
    page.keyboard.press("ArrowLeft")
    page.get_by_role("button", name="Play").click()
    page.clock.run_for(10_000)
    expect(caption(page)).to_contain_text("ada wins 116–84")
    expect(page.get_by_role("button", name="Play")).to_be_visible()


def test_the_mouse_scrubs_and_jumps_between_hands(show):
    page = show(GAME)
    bar = page.get_by_role("slider").bounding_box()
    page.mouse.move(bar["x"] + 5, bar["y"] + 20)
    page.mouse.down()
    page.mouse.move(bar["x"] + bar["width"], bar["y"] + 20, steps=5)
    page.mouse.up()
    assert totals(page) == [116, 84]
    page.get_by_role("button", name="Go to hand 2").click()
    assert (place(page), totals(page)) == ("Hand 2 of 14 · The deal", [13, 0])


def test_a_copied_link_leads_to_the_same_game_move_and_seat(show):
    page = show(played(1), GAME)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("combobox", name="Game").select_option("2")
    page.get_by_role("button", name="As bob").click()
    page.keyboard.press("Shift+ArrowRight")
    page.keyboard.press("ArrowRight")
    expect(page).to_have_url(re.compile("#game=2&hand=2&move=1&seat=1$"))
    page.get_by_role("button", name="Copy link").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    link, table = page.evaluate("navigator.clipboard.readText()"), cards(page, ".replay-felt")
    page.goto("about:blank")
    page.goto(link)
    assert (place(page), cards(page, ".replay-felt")) == ("Hand 2 of 14 · Move 1", table)
    page.evaluate("location.hash = 'game=2&hand=nonsense&move=999&seat=7'")
    expect(caption(page)).to_contain_text("Hand 1 of 14 · Showdown")


def test_one_seat_sees_only_what_it_was_told(show):
    page = show(GAME, at="hand=1&move=5&seat=0")
    expect(caption(page)).to_contain_text("bob draws a card from the stock")
    expect(page.locator(".far .back")).to_have_count(11)
    bobs = {*GAME["hands"][0]["cards"][1].split(), "5D"}
    assert not bobs & set(cards(page, "body").split())
    page.get_by_role("button", name="As bob").click()
    assert set(cards(page, ".near").split()) == bobs
    assert (cards(page, ".replay-caption"), cards(page, ".far")) == ("5D", "")

    page = show(GAME, at="hand=1&move=24&seat=0")
    assert cards(page, ".far") == "8C"
    page.keyboard.press("ArrowRight")
    assert len(cards(page, ".far").split()) == 10


def test_hollywood_has_three_sheets_that_add_up(show):
    page = show(played(1, "hollywood"))
    page.keyboard.press("End")
    expect(page.get_by_role("columnheader", name="Sheet")).to_have_count(3)
    assert totals(page) == [59, 368, 308, 99, 94, 387]
    for column, total in enumerate(totals(page), 2):
        written = page.locator(f"tbody td:nth-child({column}) > *").all_text_contents()
        assert sum(map(int, written)) == total


def test_hostile_names_and_reasons_stay_text(show):
    game = played(40, timeout_after=30) | {"reason": HOSTILE + "\ud800", "id": HOSTILE}
    game["players"][0]["name"] = HOSTILE
    for games in ([game], [game | {"commitment": "00"}, game]):
        page = show(*games, at="hand=2&move=999")
        assert page.locator("h1 bdi").first.text_content() == HOSTILE
        assert page.locator(".near .replay-who").text_content() == HOSTILE
        assert HOSTILE in page.locator(".notice").last.text_content()
        expect(page.locator("img")).to_have_count(0)


def test_games_that_did_not_end_as_usual(show):
    page = show(played(40, timeout_after=30), at="hand=2&move=999&seat=0")
    expect(caption(page)).to_contain_text(re.compile(r"wins by forfeit.*forfeited \(timeout\)"))
    expect(page.locator(".far .unseen")).to_be_visible()

    page = show(played(40, max_turns=2, max_void_hands=2), at="hand=2&move=999")
    expect(caption(page)).to_contain_text("Drawn 0–0")
    page.keyboard.press("ArrowLeft")
    expect(caption(page)).to_contain_text("The hand is void")

    page = show(walkover(1))
    expect(page.get_by_text("ada did not turn up")).to_be_visible()
    expect(page.get_by_text("verified")).to_have_count(0)


def test_a_replay_that_fails_verification_plays_up_to_its_fault(show):
    game = played(40)
    game["hands"][0]["moves"][3] = "AC"
    page = show(game)
    expect(page.get_by_role("alert")).to_contain_text("hand 1, move 4: seat 0 discarded AC")
    expect(page.get_by_text("Deal verified")).to_have_count(0)
    page.keyboard.press("End")
    expect(caption(page)).to_contain_text("The replay ends here")
    page.keyboard.press("ArrowLeft")
    assert place(page) == "Hand 1 of 1 · Move 3"


@pytest.mark.parametrize("screen", [PHONE, PROJECTOR], ids=["phone", "projector"])
def test_the_table_and_its_controls_fit_the_screen(show, page, screen):
    page.set_viewport_size(screen)
    game = played(40, "hollywood")
    game["players"][1]["name"] = "w" * 32
    show(game, at="hand=1&move=25")
    assert page.evaluate("document.documentElement.scrollWidth") == screen["width"]
    edges = page.locator(".playing-card, .replay-transport").evaluate_all(
        "nodes => nodes.map(node => node.getBoundingClientRect().toJSON())"
    )
    felt = page.locator(".replay-felt").bounding_box()
    assert min(edge["left"] for edge in edges) >= felt["x"]
    assert max(edge["right"] for edge in edges) <= felt["x"] + felt["width"]
    assert max(edge["bottom"] for edge in edges) <= screen["height"]


def test_the_fragment_works_in_a_page_that_allows_nothing_inline(page, tmp_path):
    scripts = "".join(f'<script defer src="{STATIC.as_uri()}/{name}"></script>' for name in SCRIPTS)
    (tmp_path / "site.html").write_text(
        f"""<!doctype html><meta charset="utf-8">
        <meta http-equiv="Content-Security-Policy"
              content="default-src 'none'; script-src file:; style-src file:">
        <link rel="stylesheet" href="{STATIC.as_uri()}/theme.css">
        <link rel="stylesheet" href="{STATIC.as_uri()}/viewer.css">
        {scripts}
        <input aria-label="Search">{viewer_markup(GAME)}""",
        encoding="utf-8",
    )
    page.goto((tmp_path / "site.html").as_uri())
    page.keyboard.press("s")
    page.get_by_label("Search").press("s")
    expect(page.get_by_label("Search")).to_have_value("s")
    assert place(page) == "Hand 1 of 14 · Showdown"


def test_prints_are_beside_their_move_and_the_picker_can_list_just_the_losses(show):
    ada = GAME["players"][0] | {"parameters": {"depth": 3, "fast": True}, "given": ["depth"]}
    printed = [
        {"seat": 0, "hand": 1, "move": 24, "text": f"deadwood 4, so I knock\n{HOSTILE}"},
        {"seat": 0, "hand": 99, "move": 1, "text": "There is no such hand."},
        "misshapen",
    ]
    games = [GAME | {"players": [ada, GAME["players"][1]], "printed": printed}]
    games += [walkover(winner) for winner in (0, 1, None, 0)]
    page = show(*games, at="hand=1&move=24")
    prints = page.get_by_role("group", name="What the bot printed")
    expect(caption(page)).to_contain_text("ada knocks")
    assert prints.locator("pre").text_content() == printed[0]["text"]
    expect(page.locator("h1")).to_contain_text("ada v3 depth=3")
    check_page(page, "viewer-prints")
    page.get_by_role("button", name="As bob").click()
    expect(prints).to_have_text("Nothing at this move.")
    page.get_by_role("button", name="As ada").click()
    expect(prints).to_contain_text("so I knock")
    page.keyboard.press("ArrowLeft")
    expect(prints).to_have_text("Nothing at this move.")

    listed = page.locator("#game-picker option")
    for seat, name in enumerate(["ada", "bob"]):
        page.get_by_label("Results to list").select_option(name)
        lost = [n for n, game in enumerate(games, 1) if game["winner"] == 1 - seat]
        expect(listed).to_have_text([re.compile(rf"^{place}\. ") for place in lost])
        expect(page.locator(".replay-facts strong")).to_contain_text(["bob wins", "ada wins"][seat])
    page.reload()
    expect(listed).to_have_count(len(lost))
    page.get_by_label("Results to list").select_option("")
    expect(listed).to_have_count(len(games))
