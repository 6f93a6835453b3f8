"""A bot that answers its waiting games in one call pays for all of it, in even shares."""

import re
from functools import partial
from statistics import median

import pytest

from arena.replays.format import MatchFacts, expand
from arena.replays.playback import decisions, redeal
from referee.clock import Clock
from referee.gin.rules import Rules
from tests.end_to_end.fairness.uneven_bots import BOTS, local, play, uploaded
from tests.server.sandbox.uploads import Log

BATCHED, GAMES = BOTS / "batched.py", 32
SHORT_HAND = Rules(max_hands=1, max_turns=8)


@pytest.fixture(params=["local", "uploaded"])
def make_bot(request):
    if request.param == "local":
        return partial(local, "python", file=BATCHED)
    return partial(uploaded, request.getfixturevalue("arena").sandbox(), "python", file=BATCHED)


def own_times(record):
    """The milliseconds charged for each of the bot's decisions."""
    players = {"name": "bot"}, {"name": "sound"}
    replay = expand(MatchFacts("match", players, SHORT_HAND, Clock()), record)
    return [
        replay["hands"][0]["times"][decision.index_in_hand]
        for decision in decisions(replay, redeal(replay))
        if decision.seat == record.number % 2
    ]


def test_a_large_fixed_cost_is_shared_and_none_of_it_is_hidden(make_bot):
    log = Log()
    records = play(make_bot("slow", log), GAMES, SHORT_HAND, Clock(), GAMES)
    assert [record.reason for record in records] == [""] * GAMES
    calls = [(int(rows), float(took)) for rows, took in re.findall(r"call (\d+) (\S+)", log.text)]
    assert max(rows for rows, _ in calls) >= GAMES / 2
    shares = [1000 * took / rows for rows, took in calls for _ in range(rows)]
    charged = [time for record in records for time in own_times(record)]
    assert len(charged) == len(shares)
    assert sum(charged) > 0.8 * sum(shares)  # no bot pays while a busy referee stands still
    # Had one game paid for each call, most moves would be free. Had each, they would take 100 ms.
    assert median(shares) / 2 < median(charged) < 50


def test_a_process_that_dies_in_a_batch_loses_one_game(make_bot):
    log = Log()
    records = play(make_bot("crash", log), GAMES, SHORT_HAND, Clock(), GAMES)
    lost = [record.reason for record in records if record.reason]
    assert lost == ["exited with code 3"] * log.text.count("died")
    assert 0 < len(lost) < GAMES / 4
