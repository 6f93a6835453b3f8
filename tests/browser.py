"""Real Chromium for tests. Import `browser` and `page` in the conftest of a folder that needs them.

`page` fails its test on any script error, console error or breach of a content security policy.
A test that expects one, such as a 404, removes it from `page.complaints`.
"""

import os
import shutil
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

PHONE = {"width": 390, "height": 844}
LAPTOP = {"width": 1280, "height": 800}
PROJECTOR = {"width": 1920, "height": 1080}
SCREENS = {"phone": PHONE, "laptop": LAPTOP, "projector": PROJECTOR}
# The first has the same engine and no window to draw, so it opens a page for a fifth of the CPU.
CHROMIUMS = "chromium-headless-shell", "chromium", "chromium-browser"
NO_GPU = ["--disable-gpu", "--disable-software-rasterizer"]  # imitating one costs CPU
PATIENCE = 30_000  # milliseconds. Beside the other tests, a page can take many seconds.

expect.set_options(timeout=PATIENCE)


# Not for the whole session: while Playwright is up, its thread cannot run another asyncio loop.
@pytest.fixture(scope="module")
def browser():
    chromium = next(filter(None, map(shutil.which, CHROMIUMS)), None)
    if chromium is None:
        give_up = pytest.fail if os.environ.get("CI", "").lower() == "true" else pytest.skip
        give_up("Chromium is not on PATH")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=NO_GPU)
        yield launched
        launched.close()


@pytest.fixture
def page(browser):
    with browser.new_context(viewport=LAPTOP) as context:
        context.set_default_timeout(PATIENCE)
        tab = context.new_page()
        complaints = tab.complaints = []
        tab.on("pageerror", lambda error: complaints.append(str(error)))
        tab.on("console", lambda line: line.type == "error" and complaints.append(line.text))
        yield tab
    assert complaints == []


def serious_problems(page):
    """What axe-core rates as serious or critical on the open page."""
    if page.evaluate("typeof axe") == "undefined":  # loading it costs twice what a run does
        page.evaluate(Axe().axe_script)
    found = page.evaluate("axe.run({resultTypes: ['violations']}).then(all => all.violations)")
    return [
        f"{problem['id']}: {node['html'][:200]} {node['failureSummary']}"
        for problem in found
        if problem["impact"] in ("serious", "critical")
        for node in problem["nodes"][:3]
    ]


def check_page(page, name):
    """The open page fits every screen, and axe-core finds nothing serious at the phone's size or
    the laptop's. If SCREENSHOTS names a folder, a picture at each size is saved there.
    """
    page.wait_for_load_state()  # until its stylesheets have come, a page may be too wide
    before, problems = page.viewport_size, []
    for screen, size in SCREENS.items():
        page.set_viewport_size(size)
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{name}-{screen}.png"), full_page=True)
        if page.evaluate("document.documentElement.scrollWidth") > size["width"]:
            problems.append(f"It is wider than a {screen}'s screen.")
        if size is not PROJECTOR:
            problems += serious_problems(page)
    page.set_viewport_size(before)
    assert not problems, "\n".join([name, *problems])
