"""What a lost connection costs, over real gRPC."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from arena.endpoint import Endpoint
from arena.local.referee import local_referee
from arena.sdk.loading import BotMaker
from arena.seating.attempt import Attempt
from arena.seating.python_seat import PythonSeat
from arena.seating.seat import Invitation
from referee.clock import Clock
from referee.gin.rules import Rules
from referee.seats import winning_player
from referee.v1 import referee_pb2 as pb
from referee.v1.game_pb2 import ENDING_LEFT, ENDING_TIMEOUT
from sample_bots.simple import Simple
from tools.harness.relay import Relay

GAMES = 60
FORFEITS = (ENDING_LEFT, ENDING_TIMEOUT)


def play_through_an_outage(half_open, until_lost, walkover_seconds=0):
    """Returns the games that the laptop forfeited, how many were open, and what it was told."""
    begun, told, lost, played = [], [], [], 0

    class Laptop(Simple):
        def discard(self, view):
            if self not in begun:
                begun.append(self)
                if len(begun) == GAMES // 2:
                    relay.down = True
                    if not half_open:
                        relay.cut()
            return super().discard(view)

    with (
        local_referee() as (referee, key),
        Relay(referee.address) as relay,
        ThreadPoolExecutor() as threads,
        closing(
            Attempt(referee, key, Rules(), Clock(0.01, 0.6), 60, walkover_seconds=walkover_seconds)
        ) as attempt,
    ):
        seats = PythonSeat(BotMaker(Laptop), told.append), PythonSeat(BotMaker(Simple), print)
        places = Endpoint(relay.address), referee
        for seat, place, ticket in zip(seats, places, attempt.tickets, strict=True):
            threads.submit(seat.play, Invitation(place, ticket))
        for games in attempt.play(pb.Fixture(number=n) for n in range(GAMES)):
            played += len(games)
            lost += [game for game in games if game.ending in FORFEITS]
            if relay.down and len(lost) >= until_lost:
                relay.down = False
                relay.cut()
                attempt.drain()
    assert {winning_player(game) for game in lost} == {1}
    return len(lost), played, told


@pytest.fixture(autouse=True)
def short_grace(monkeypatch):
    monkeypatch.setattr("referee.match.SILENCE_GRACE", 0.1)


@pytest.mark.parametrize("half_open", [False, True], ids=["closed", "half-open"])
def test_an_outage_costs_games_one_by_one_and_the_bot_is_told_how_many(half_open):
    lost, played, told = play_through_an_outage(half_open, until_lost=5)
    assert 5 <= lost < GAMES // 4 and played >= GAMES // 2  # more go while it dials again
    assert "cut off from the referee" in told[0]
    assert sum(map(int, re.findall(r"forfeited (\d+) game", " ".join(told)))) == lost


def test_at_the_walkover_limit_it_loses_every_open_game_and_is_told_so():
    lost, played, told = play_through_an_outage(False, until_lost=10, walkover_seconds=2)
    assert lost > played / 2
    (said,) = told
    assert "The match ended while the bot was cut off" in said or f"forfeited {lost} games" in said
