"""A setting for every process that holds open games."""

import atexit
import gc


def collect_garbage_seldom(new_objects: int = 20_000) -> None:
    """Open games hold many objects and no cycles, so looking for cycles among them is wasted."""
    gc.set_threshold(new_objects)
    atexit.register(gc.freeze)  # so is the search as Python exits, which takes a fifth of a second
