"""Training and search on the referee's own rules. docs/training.md is the manual.

What is imported here needs only numpy and the SDK, so an uploaded bot can use it. The modules
`environment` (PettingZoo) and `replays` (protobuf) need more, and are imported by name.
"""

from arena.training.encoding import MOVE_COUNT, NUMBERS, OBSERVATION_SIZE, PLANES, encode
from arena.training.game import SeededGame
from arena.training.policy import PolicyBot
from arena.training.sampling import sample_hand

__all__ = [
    "MOVE_COUNT",
    "NUMBERS",
    "OBSERVATION_SIZE",
    "PLANES",
    "PolicyBot",
    "SeededGame",
    "encode",
    "sample_hand",
]
