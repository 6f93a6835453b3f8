"""Real Chromium for tests. Import `browser` and `page` in the conftest of a folder that needs them.

`page` fails its test on any script error, console error or breach of a content security policy.
A test that expects one, such as a 404, removes it from `page.complaints`.
"""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

PHONE = {"width": 390, "height": 844}
PROJECTOR = {"width": 1920, "height": 1080}


# Not for the whole session: while Playwright is up, its thread cannot run another asyncio loop.
@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        give_up = pytest.fail if os.environ.get("CI", "").lower() == "true" else pytest.skip
        give_up("Chromium is not on PATH")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium)
        yield launched
        launched.close()


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        context.set_default_timeout(15_000)
        tab = context.new_page()
        complaints = tab.complaints = []
        tab.on("pageerror", lambda error: complaints.append(str(error)))
        tab.on("console", lambda line: line.type == "error" and complaints.append(line.text))
        yield tab
    assert complaints == []
