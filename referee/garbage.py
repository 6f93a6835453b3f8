"""A setting for every process that holds open games."""

import atexit
import gc


def collect_garbage_seldom() -> None:
    """Open games hold many objects and no cycles, so looking for cycles among them is wasted."""
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)  # so is the search as Python exits, which takes a fifth of a second
