"""When a seat's next frame is sent."""

import asyncio

import pytest

from referee.service import _Attempt, _Line
from referee.v1 import referee_pb2 as pb
from tests.referee.matches import opened
from tests.referee.test_clock import move, requests


def seated(quick):
    """Player 0 has two requests waiting, and player 1 has one."""
    attempt = _Attempt(opened(games=3, tables=(3, 3)))
    attempt.lines = [_Line(), _Line()]
    for line in attempt.lines:
        line.is_quick = quick
    attempt.flush()
    return attempt


def woken(attempt):
    return [line.woken.is_set() for line in attempt.lines]


@pytest.mark.parametrize(("quick", "sent"), [(True, [True, False]), (False, [True, True])])
def test_a_frame_gives_way_only_to_a_quick_opponent_and_never_for_long(quick, sent):
    async def check():
        attempt = seated(quick)
        assert woken(attempt) == sent
        await asyncio.wait_for(attempt.lines[1].woken.wait(), 10)  # though player 0 never answers

    asyncio.run(check())


def test_the_games_of_quick_bots_fall_into_step():
    async def frame_sizes():
        attempt, sizes = seated(quick=True), []
        for _ in range(12):
            (player,) = [index for index in (0, 1) if woken(attempt)[index]]
            attempt.lines[player].woken.clear()
            asked = requests(attempt.match, player)
            sizes.append(len(asked))
            attempt.match.hear(player, pb.BotFrame(answers=map(move, asked)), 0)
            attempt.flush()
        return sizes

    assert asyncio.run(frame_sizes())[-6:] == [3] * 6
