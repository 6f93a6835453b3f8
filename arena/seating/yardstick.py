"""How fast this machine is."""

import time
from functools import cache


@cache
def yardstick_seconds() -> float:
    """What a fixed piece of Python takes here. The best of many tries leaves out other work."""

    def once() -> float:
        began = time.perf_counter()
        sorted({str(number): number for number in range(10_000)})
        return time.perf_counter() - began

    return min(once() for _ in range(100))
