"""When a local run opens more lanes, and when it starts more referees."""

from collections.abc import Sequence
from typing import NamedTuple

_BUSY_REFEREE = 0.4  # of a core; past that, twice the lanes would only wait for it
_CORES_TO_FEED_A_REFEREE = 2  # its own, and one for the quick bots that keep it busy


class Load(NamedTuple):
    """The share of a core that a referee has lately used, and its number of lanes."""

    cpu: float
    lanes: int

    @property
    def is_idle(self) -> bool:
        return self.cpu < _BUSY_REFEREE


def widen(loads: Sequence[Load], cores: int, has_busy_bot: bool) -> tuple[list[int], int]:
    """How many lanes to add at each referee, and how many referees to add, each with one lane.

    Idle referees get twice the lanes. If none is idle, there are to be twice the referees.
    A bot that uses the CPU outside its moves keeps half of the cores (see cpu_sharing.py), so the
    opponents and the referees must then fit into the other half.
    """
    free_cores = cores // 2 if has_busy_bot else cores
    room = max(free_cores - sum(load.lanes for load in loads), 0)
    lanes: list[int] = []
    for load in loads:
        lanes.append(min(load.lanes if load.is_idle else 0, room - sum(lanes)))
    if any(load.is_idle for load in loads):
        return lanes, 0
    unused = max(free_cores // _CORES_TO_FEED_A_REFEREE - len(loads), 0)
    return lanes, min(len(loads), unused, room)
