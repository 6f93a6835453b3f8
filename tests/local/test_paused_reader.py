"""A local run plays every game, however long its reader takes."""

import time
from contextlib import closing

import pytest

from arena.local import lane, run
from arena.local.schedule import Terms
from arena.seating.attempt import Attempt
from referee.clock import Clock
from tests.seating.bots.entrants import SHORT_GAMES, direct

GAMES = 12
TERMS = Terms(GAMES, "seed", SHORT_GAMES, Clock(bank=60.0), most_tables=1)


@pytest.mark.slow
def test_a_pause_longer_than_the_referees_patience_loses_no_game(monkeypatch):
    monkeypatch.setattr(lane, "_PATIENCE_SECONDS", 5)
    monkeypatch.setattr(run, "_BATCHES_AHEAD", 1)
    with closing(direct()()) as first, closing(direct()()) as second:
        first.start()  # so that a slow machine does not spend the patience on this
        second.start()
        games = run.play_games({"a": lambda: first, "b": lambda: second}, TERMS, most_lanes=1)
        with closing(games):
            records = [next(games)[1]]
            time.sleep(7)  # the fault itself
            records += [record for _, record in games]
    assert [record.number for record in records] == list(range(GAMES))


def test_games_that_an_attempt_left_unplayed_follow_on_the_same_deals(monkeypatch):
    def deals():
        games = run.play_games({"a": direct(), "b": direct()}, TERMS, most_lanes=1)
        return [(record.number, record.secret, record.scores[:]) for _, record in games]

    attempts = []

    class EndingEarly(Attempt):
        def play(self, fixtures, most_at_once):
            attempts.append(self)
            self.drain()
            return super().play(fixtures, most_at_once)

    undisturbed = deals()
    monkeypatch.setattr(lane, "Attempt", EndingEarly)
    assert deals() == undisturbed and len(attempts) > 1
