"""A local run may have several referees."""

import threading
from itertools import chain

import psutil
import pytest

from arena.local import lane
from arena.local.widening import Load, widen
from arena.sdk import Rules
from arena.seating.attempt import Attempt
from arena.workbench import play
from tests.local.same_games import comparable

BUSY, IDLE = 0.9, 0.1


@pytest.mark.parametrize(
    ("loads", "cores", "has_busy_bot", "expected"),
    [
        ([(BUSY, 1)], 2, False, ([0], 0)),
        ([(IDLE, 1)], 2, False, ([1], 0)),
        ([(BUSY, 1)], 4, False, ([0], 1)),
        ([(BUSY, 1)] * 2, 4, False, ([0, 0], 0)),
        ([(BUSY, 1)] * 4, 12, False, ([0] * 4, 2)),
        ([(BUSY, 2), (IDLE, 1)], 16, False, ([0, 1], 0)),
        ([(IDLE, 3), (IDLE, 3)], 8, False, ([2, 0], 0)),
        ([(BUSY, 8)], 8, False, ([0], 0)),
        ([(BUSY, 1)], 4, True, ([0], 0)),
        ([(IDLE, 3)], 4, True, ([0], 0)),
    ],
)
def test_it_widens_as_far_as_the_cores_can_feed(loads, cores, has_busy_bot, expected):
    assert widen([Load(*load) for load in loads], cores, has_busy_bot) == expected


@pytest.mark.slow
def test_the_same_seed_gives_the_same_games_with_one_referee_or_several(monkeypatch):
    def games(referees):
        used, all_started = set(), threading.Barrier(referees, timeout=60)

        class Watched(Attempt):
            def play(self, fixtures, most_at_once):
                if self._address not in used:  # or the first to start might play every game
                    first = next(fixtures)
                    used.add(self._address)
                    all_started.wait()
                    fixtures = chain([first], fixtures)
                return super().play(fixtures, most_at_once)

        monkeypatch.setattr(lane, "Attempt", Watched)
        options = {"games": 12, "seed": 1, "rules": Rules(target=20), "bank": 60}
        replays = play("simple", "random", referees=referees, **options).replays
        assert len(used) == referees
        return comparable(replays)

    before = set(psutil.Process().children())
    assert games(1) == games(3)
    assert set(psutil.Process().children()) <= before
