"""A bot that answers its waiting games in one call pays for all of it, in even shares."""

import re
from functools import partial

import pytest

from referee.clock import Clock
from referee.gin.rules import Rules
from tests.end_to_end.fairness.uneven_bots import BOTS, local, play, uploaded
from tests.server.sandbox.uploads import Log

BATCHED, GAMES = BOTS / "batched.py", 32
SHORT_HAND = Rules(max_hands=1, max_turns=10)


@pytest.fixture(params=["local", "uploaded"])
def make_bot(request):
    if request.param == "local":
        return partial(local, "python", file=BATCHED)
    return partial(uploaded, request.getfixturevalue("arena").sandbox(), "python", file=BATCHED)


def own_times(records):
    """In milliseconds."""
    for record in records:
        for decision in decisions(record):
            if decision.seat == record.number % 2:
                yield decision.time


def test_a_large_fixed_cost_is_shared_and_none_of_it_is_hidden(make_bot):
    log = Log()
    records = play(make_bot("slow", log), GAMES, SHORT_HAND, Clock(), GAMES)
    assert [record.reason for record in records] == [""] * GAMES
    calls = [(int(rows), float(took)) for rows, took in re.findall(r"call (\d+) (\S+)", log.text)]
    assert max(rows for rows, _ in calls) >= GAMES / 2
    shares = sorted(1000 * took / rows for rows, took in calls for _ in range(rows))
    charged = sorted(own_times(records))[-len(shares) :]  # a forced draw is not a decision
    assert sum(charged) >= sum(shares) - GAMES  # each game's times are rounded once
    # Had one game paid for each call, most moves would be free.
    assert charged[len(shares) // 4] >= int(shares[len(shares) // 4]) or shares[0] < 1
    assert sum(time >= 30 for time in charged) < len(calls) / 2


def test_a_process_that_dies_in_a_batch_loses_one_game(make_bot):
    log = Log()
    records = play(make_bot("crash", log), GAMES, SHORT_HAND, Clock(), GAMES)
    lost = [record.reason for record in records if record.reason]
    assert lost == ["exited with code 3"] * log.text.count("died")
    assert 0 < len(lost) < GAMES / 4
