"""Invited workers on other machines are cut off and frozen in the middle of their matches."""

import os

import pytest

from tools.harness import partitions
from tools.harness.network import why_not_possible
from tools.harness.partitions import Fault


def test_no_game_is_lost_or_repeated_and_no_bot_is_blamed(tmp_path):
    if why := why_not_possible():
        assert not os.environ.get("CI"), why
        pytest.skip(why)
    faults = {"lab-1": Fault("cut"), "lab-2": Fault("frozen")}
    audit = partitions.run(tmp_path, [faults], games=12, trust_uploads=True)
    assert audit.faults() == []
    assert audit.verified >= 2 * 3 * 12 and audit.matches_shared
    assert audit.games_by_worker.keys() > faults.keys() and not audit.tracebacks
