"""How much the cards helped each side, in chances of winning the game.

At each deal and each draw from the stock, luck is the value of what came minus the mean value of
all that could as well have come (the chance terms of AIVAT: Burch and others, 2018). Each term has
mean zero whatever the bots do, and so has their sum up to any ending, a forfeit included.

The value is a chance of winning. A model of each bot's policy (policy_model.py) predicts play up
to a knock or the next draw (lookahead.py). There a network reads both hands and gives the odds of
each result of this hand (value_model.py), and each result leads to a score with its own chance of
winning (race.py).
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from arena.analysis.estimator import Estimator
from arena.analysis.trajectory import DEALT, DRAWN, Steps, played_trajectory, recorded_trajectory
from arena.replays.format import Replay
from arena.replays.playback import played_to_the_end
from referee.gin.moves import PASS, STOCK
from referee.gin.rules import Rules
from referee.v1.game_pb2 import GameRecord

MODEL_VERSIONS = ("2", "3")
"""Any change to a game's luck needs a new one, since stored games and competitions name theirs."""
MODEL_VERSION = MODEL_VERSIONS[-1]


class Chance(NamedTuple):
    """How a game stands for seat 0 after a deal or a move, to someone who sees both hands."""

    winning: float
    luck: float
    """What the deal or the draw from the stock added to it. Other moves have none."""


def version_for(replay: Replay) -> str:
    """The model that the game was adjusted by, if this release has it, and else the newest."""
    match replay.get("adjustment"):
        case {"model": str(version)} if version in MODEL_VERSIONS:
            return version
    return MODEL_VERSION


def game_luck(rules: Rules, record: GameRecord, version: str) -> float:
    """Seat 0's luck in a game, judged from that game alone; seat 1's is the opposite."""
    hands = _hands(rules, version, recorded_trajectory(rules, record).steps)
    return float(sum(estimator.luck(steps).sum() for steps, estimator in hands))


def luck_by_hand(replay: Replay) -> list[float]:
    """Seat 0's luck in each hand; seat 1's is the opposite."""
    if not replay["hands"]:
        return []
    game = played_to_the_end(replay)
    hands = _hands(game.rules, version_for(replay), played_trajectory(game).steps)
    return [float(estimator.luck(steps).sum()) for steps, estimator in hands]


def chances(replay: Replay) -> list[list[Chance]]:
    """For each hand, how the game stands after its deal and then after each of its `moves`.

    So `chances(replay)[2][5]` follows the fifth move of the third hand. The last is the result.
    """
    if not replay["hands"]:
        return []
    game, found = played_to_the_end(replay), list[list[Chance]]()
    for steps, estimator in _hands(game.rules, version_for(replay), played_trajectory(game).steps):
        if found:
            needs = [steps[0]["needed"], steps[0]["other_needs"]][:: -1 if steps[0]["seat"] else 1]
            found[-1][-1] = Chance(float(estimator.race.chance(*needs)), 0.0)
        found.append(_hand_chances(steps, estimator))
    result = {0: 1.0, 1: 0.0, None: 0.5}[replay["winner"]]
    found[-1][-1] = found[-1][-1]._replace(winning=result)
    return found


def _hand_chances(steps: Steps, estimator: Estimator) -> list[Chance]:
    moves, values = steps["move"].tolist(), estimator.chances(steps).tolist()
    lucks, found = iter(estimator.luck(steps).tolist()), list[Chance]()
    for index, (move, value) in enumerate(zip(moves, values, strict=True)):
        if move == DRAWN and moves[index - 1] == PASS:
            # No step stands between the second pass and its forced draw.
            luck = next(lucks)
            found[-1:] = Chance(min(max(value - luck, 0.0), 1.0), 0.0), Chance(value, luck)
        elif move in (DEALT, DRAWN):
            found.append(Chance(value, next(lucks)))
        elif move != STOCK:
            found.append(Chance(values[min(index + 1, len(values) - 1)], 0.0))
    return found


def _hands(rules: Rules, version: str, steps: Steps) -> Iterator[tuple[Steps, Estimator]]:
    """Each hand's steps, with an estimator that has learnt from the hands before it."""
    estimator = Estimator(rules, version)
    hands = np.split(steps, np.flatnonzero(steps["move"] == DEALT))[1:]
    for number, hand in enumerate(hands):
        if number:
            estimator.learn_choices(hands[number - 1])
        yield hand, estimator
