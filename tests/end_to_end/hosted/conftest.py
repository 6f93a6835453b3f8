import pytest

from arena.server.workers.seeded_deals import PREFIX
from tools.harness.running import Arena


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    with Arena(tmp_path_factory.mktemp("arena"), unsafe_test_deals=f"{PREFIX}1") as running:
        running.make_public()
        yield running
    assert "Traceback" not in running.log.read_text()
