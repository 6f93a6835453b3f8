import pytest

from referee.gin.rules import Rules
from referee.wire import encode_rules
from tests import patient_http
from tests.browser import browser, page  # noqa: F401
from tools.harness.running import Arena


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    """It is public, and has a finished tournament, `cup`."""
    with Arena(tmp_path_factory.mktemp("site"), "--trust-uploads") as running:
        running.make_public()
        rules = encode_rules(Rules(target=30))
        running.create("tournament", "cup", "simple", "random", "heuristic", games=6, rules=rules)
        running.finished("cup")
        yield running
    assert "Traceback" not in running.log.read_text()


@pytest.fixture
def site(arena):
    """As a browser on the site itself would ask."""
    headers = {"Accept": "text/html", "Origin": arena.web}
    with patient_http.Client(base_url=arena.web, headers=headers) as client:
        yield client
