"""Where the processor's time goes in a running arena."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress

import psutil

from tools.harness.running import Arena, LoggedProcess

_PARTS = ("referee", "worker", "api", "redis", "scheduler")


def cpu_seconds(arena: Arena, connects: Sequence[LoggedProcess]) -> dict[str, float]:
    """So far, for each part and for the bots, whether those are still running or have ended."""
    owners = {kind: [arena.part(kind)] for kind in _PARTS}
    owners["connect"] = [psutil.Process(connect.pid) for connect in connects]
    spent: dict[str, float] = defaultdict(float)
    for name, processes in owners.items():
        for process in processes:
            spent[name] += sum(process.cpu_times()[:2])
            spent["bots"] += sum(process.cpu_times()[2:4])
            for child in process.children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    spent["bots"] += sum(child.cpu_times()[:4])
    spent["serve"] = sum(psutil.Process(arena.process.pid).cpu_times()[:2])
    return spent


def costs_a_game(before: Mapping[str, float], after: Mapping[str, float], games: int) -> str:
    costs = sorted(((after[name] - before[name], name) for name in after), reverse=True)
    return "ms a game: " + ", ".join(f"{name} {1000 * used / games:.1f}" for used, name in costs)
