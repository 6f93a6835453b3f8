import re

import numpy as np
import pytest

from arena.workbench import ArenaError, analyse, compare, exploit, load, play, tune
from referee.gin.rules import Rules

BOTS = "simple", "random"


@pytest.mark.parametrize(
    ("function", "bots", "wrong", "said"),
    [
        (play, BOTS, {"games": None}, "games is a whole number, not None."),
        (play, BOTS, {"jobs": True}, "jobs is a whole number or None, not True."),
        (play, BOTS, {"move_time": "1"}, "move_time is a number or None, not '1'."),
        (play, BOTS, {"rules": {}}, "rules is a Rules, a string or a path, not {}."),
        (compare, BOTS, {"checkpoint": 1}, "checkpoint is a string, a path or None, not 1."),
        (compare, BOTS, {"bounds": 20}, "bounds is two gains in Elo, as in (0, 20), not 20."),
        (tune, ("simple", {}), {"games": 1e4}, "games is a whole number, not 10000.0."),
        (exploit, ("simple",), {"out": None}, "out is a string or a path, not None."),
        (analyse, ("games.jsonl", 0), {}, "bot is a string or None, not 0."),
        (load, (None,), {}, "load takes the paths of replay files, not a value of type NoneType."),
    ],
)
def test_an_argument_of_the_wrong_type_is_named(function, bots, wrong, said):
    with pytest.raises(ArenaError, match=f"^{re.escape(said)}$"):
        function(*bots, **wrong)


def test_numpy_numbers_and_any_seed_are_taken_and_a_result_checks_its_arguments_too():
    result = play(*BOTS, games=np.int64(1), seed=1.5, rules=Rules(target=10), jobs=1)
    assert (len(result.replays), result.seed) == (1, "1.5")
    for save in (result.save, result.view(open=False, analyse=False).save):
        with pytest.raises(ArenaError, match="path is a string or a path, not None"):
            save(None)
    with pytest.raises(ArenaError, match="games is an index in replays"):
        result.view("simple")
