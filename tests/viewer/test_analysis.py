"""The graph, the mistakes and the better move, in a browser."""

import pytest
from playwright.sync_api import expect

from arena.analysis.mistakes import analyse_game
from arena.replays.numbering import MoveNumber
from arena.viewer import offline_page, viewer_markup
from tests.analysis.judges import DEADWOOD_JUDGE
from tests.browser import PHONE, check_page, serious_problems
from tests.viewer.games import blundered, played, walkover

GAME, PLANTED = blundered(target=50)


@pytest.fixture
def analysed(page, tmp_path):
    def open_game(replay=GAME, at="", tab=page, change=lambda analysis: None, **options):
        change(analysis := analyse_game(replay, DEADWOOD_JUDGE))
        path = tmp_path / "game.html"
        path.write_text(offline_page([replay], analyses=[analysis], **options), encoding="utf-8")
        tab.emulate_media(reduced_motion="reduce")
        tab.goto("about:blank")
        tab.goto(f"{path.as_uri()}#{at}")
        return tab

    return open_game


def place(page):
    return tuple(page.locator("gin-replay").evaluate("({step}) => [step.number, step.move]"))


def test_each_mistake_is_reached_and_its_better_move_is_on_the_table(analysed):
    page = analysed()
    judged = {(m["hand"], m["move"]): m for m in analyse_game(GAME, DEADWOOD_JUDGE)["decisions"]}
    expect(page.locator(".replay-graph .mistake")).to_have_count(len(PLANTED))
    expect(page.locator(".better")).to_have_count(0)
    for planted in PLANTED:
        page.keyboard.press("m")
        assert place(page) == planted
        best = judged[planted]["best"]
        where = {"take": ".pile .better", "stock": ".stock .better"}
        expect(page.locator(where.get(best, f'.better[data-card="{best[-2:]}"]'))).to_be_visible()
        expect(page.get_by_role("status")).to_contain_text(f"−{judged[planted]['cost']:.1%} Better")
        expect(page.locator(".replay-verdict")).to_contain_text("was better")
    expect(page.get_by_role("button", name="Next mistake")).to_be_disabled()
    page.keyboard.press("Shift+M")
    assert place(page) == list(PLANTED)[-2]
    page.get_by_role("button", name="Next mistake").click()
    assert place(page) == list(PLANTED)[-1]
    check_page(page, "analysis")
    page.emulate_media(color_scheme="dark")
    assert serious_problems(page) == []


def test_a_finger_near_a_mark_goes_to_it_and_a_mouse_drags_along_the_graph(analysed, browser):
    with browser.new_context(viewport=PHONE, has_touch=True) as phone:
        page = analysed(tab=phone.new_page())
        mark = page.locator(".replay-graph .mistake").last
        box, index = mark.locator("path").bounding_box(), mark.get_attribute("data-index")
        page.touchscreen.tap(box["x"] + box["width"] / 2 + 2, box["y"] + box["height"] / 2)
        expect(page.get_by_role("slider")).to_have_value(index)
    page = analysed()
    box = page.locator(".replay-graph").bounding_box()
    page.mouse.move(box["x"] + 50, box["y"] + 5)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] - 1, box["y"] + 5)
    expect(page.get_by_role("status")).to_contain_text("Game over")


def everything_shown(page):
    return page.locator(".replay-body").inner_html()


def test_one_seats_view_has_nothing_that_depends_on_the_other_seats_cards(analysed):
    def upset(analysis):
        analysis["chances"] = [[[0.3, 0.2] for _ in hand] for hand in analysis["chances"][:-1]] + [
            [*([0.3, 0.2] for _ in analysis["chances"][-1][:-1]), analysis["chances"][-1][-1]]
        ]
        for move in analysis["decisions"]:
            if move["seat"] == 1:
                move.update(best="stock", cost=0.3, chance=0.4, explanation="It held AS.")

    hand, move = next(where for where, (seat, _) in PLANTED.items() if seat == 1)
    at = f"hand={hand}&move={move}"
    assert everything_shown(analysed(at=at)) != everything_shown(analysed(at=at, change=upset))
    shown = everything_shown(analysed(at=f"{at}&seat=0", change=upset))
    page = analysed(at=f"{at}&seat=0")
    assert everything_shown(page) == shown
    page.keyboard.press("Home")
    for own in [where for where, (seat, _) in PLANTED.items() if seat == 0]:
        page.keyboard.press("m")
        assert place(page) == own


def test_without_spoilers_nothing_of_what_is_to_come_shows(analysed):
    """Both games have the same first nine moves, after which one is lost on time."""
    short = blundered(target=50, timeout_after=9)[0]
    at, shown = f"hand=1&move={len(short['hands'][0]['moves']) - 1}", []
    for game in (short, GAME):
        page = analysed(game, at, spoilers=False)
        parts = page.locator(".replay-graph-bar, .replay-graph, .replay-analysis")
        shown.append(parts.evaluate_all("parts => parts.map(part => part.outerHTML)"))
        page.keyboard.press("ArrowRight")
        assert page.locator(".replay-chance b").text_content() not in ("0%", "100%")
    assert shown[0] == shown[1]
    box = page.locator(".replay-graph").bounding_box()
    before = place(page)
    page.mouse.click(box["x"] + box["width"] - 2, box["y"] + 2)
    assert place(page) == before
    for _ in PLANTED:
        page.keyboard.press("m")
        if "Showdown" in page.get_by_role("status").text_content():
            break
    expect(page.get_by_role("status")).to_contain_text("Hand 1 · Showdown")


def test_a_page_opens_at_its_start_unless_the_address_names_a_move(analysed):
    assert place(analysed(start=MoveNumber(2, 3))) == (2, 3)
    assert place(analysed(start=MoveNumber(2, 3), at="hand=1&move=4")) == (1, 4)


def test_other_rules_are_pointed_out_and_odd_games_still_show():
    def markup(replay):
        return viewer_markup(replay, analysis=analyse_game(replay, DEADWOOD_JUDGE))

    assert "rough guide" in markup(played(timeout_after=0, target=500))
    assert "rough guide" not in markup(played(timeout_after=0))
    assert "replay-graph" in markup(played(timeout_after=0))
    assert "replay-graph" not in markup(walkover(0))


def test_a_page_that_opens_late_in_a_game_has_that_hand_in_view_on_the_score_sheet(analysed, page):
    game = played(1, "hollywood")
    page.set_viewport_size({"width": 1280, "height": 720})
    analysed(game, start=MoveNumber(len(game["hands"]) - 2, 1))
    line = page.locator('.replay-sheet [aria-current="true"]').bounding_box()
    assert line["y"] + line["height"] <= page.locator(".replay-sheet tfoot").bounding_box()["y"]
