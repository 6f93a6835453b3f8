from dataclasses import fields

import pytest

from arena.competitions.tally import Tally, count_game


@pytest.mark.parametrize(
    ("ending", "winner", "first", "second"),
    [
        ("target", 0, Tally(wins=1, points=30), Tally(losses=1, points=7)),
        ("stalled", 0, Tally(wins=1, points=30), Tally(losses=1, points=7)),
        ("stalled", None, Tally(draws=1, points=30), Tally(draws=1, points=7)),
        *[
            (ending, 1, Tally(losses=1, forfeits=1, points=30), Tally(wins=1, points=7))
            for ending in ("illegal_move", "timeout", "crash", "left")
        ],
        ("walkover", 1, Tally(walkover_losses=1), Tally(walkover_wins=1)),
        ("walkover", None, Tally(walkover_losses=1), Tally(walkover_losses=1)),
    ],
)
def test_each_ending_is_counted_from_both_sides(ending, winner, first, second):
    results = {}
    count_game(results, ["a", "b"], winner, [30, 7], ending)
    assert results == {("a", "b"): first, ("b", "a"): second}


def test_walkovers_are_not_games():
    assert Tally(wins=1, losses=2, draws=4, forfeits=1, walkover_wins=8).games == 7


def test_adding_covers_every_field():
    counts = range(1, len(fields(Tally)) + 1)
    assert Tally(*counts) + Tally(*counts) == Tally(*(2 * count for count in counts))
