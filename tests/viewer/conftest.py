import pytest

from arena.viewer import offline_page
from tests.browser import browser, page  # noqa: F401


@pytest.fixture
def show(page, tmp_path):  # noqa: F811
    """Open games as an offline file, at a URL fragment."""

    def open_games(*replays, at=""):
        path = tmp_path / "games.html"
        path.write_text(offline_page(replays), encoding="utf-8")
        page.goto("about:blank")
        page.goto(f"{path.as_uri()}#{at}")
        return page

    return open_games
