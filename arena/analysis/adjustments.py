"""The luck that an arena stores with a game, and checking it from the game's replay.

It is measured once, by the worker that stores the game, and is kept in millionths. So voiding and
restoring need no model, and the order of adding never changes a sum. A worker that lacks the
competition's model stores the game unadjusted, which is still fair, whereas refusing to play would
stop a ladder at every upgrade.
"""

import json

from arena.analysis.luck import MODEL_VERSION, MODEL_VERSIONS, game_luck, luck_by_hand
from arena.replays.format import Replay
from arena.replays.playback import BadReplay
from referee.gin.rules import Rules
from referee.v1.game_pb2 import GameRecord

TOLERANCE = 1e-4  # machines round the model's arithmetic differently


def adjust(rules: Rules, record: GameRecord, version: str = MODEL_VERSION) -> None:
    """Add the game's luck to its record, whatever its ending.

    Leaving a forfeit's luck out would pay a bot to give up the games that it loses despite luck.
    """
    record.adjustment.millionths = round(game_luck(rules, record, version) * 1e6)
    record.adjustment.model = version


def check_adjustment(replay: Replay) -> bool:
    """For a verified replay that has one. False if it is from a model that this release lacks."""
    match replay["adjustment"]:
        case {"model": str(model), "luck": [int() | float(), int() | float()] as stated}:
            pass
        case _:
            raise BadReplay(replay, "its adjustment needs a model and the luck of both seats")
    if model not in MODEL_VERSIONS:
        return False
    luck = sum(luck_by_hand(replay))
    for said, due in zip(stated, (luck, -luck), strict=True):
        if not due - TOLERANCE <= said <= due + TOLERANCE:
            raise BadReplay(
                replay,
                f"its luck is given as {json.dumps(stated)[:200]}, but its cards and moves give "
                f"[{luck:.6f}, {-luck:.6f}]",
            )
    return True
