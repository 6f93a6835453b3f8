"""Getting a bot that has hung to say where it is, with what its language already provides."""

import signal
import sys
from collections.abc import Sequence
from pathlib import PurePath


def dumping_stack(command: Sequence[str]) -> tuple[Sequence[str], int | None]:
    """The command to run in its place, and the signal at which that prints its stack, if any."""
    if sys.platform == "win32":
        return command, None
    program = PurePath(command[0]).name
    if program == "node":
        return (command[0], "--trace-sigint", *command[1:]), signal.SIGINT
    return command, signal.SIGQUIT if program == "java" or "arena.sdk.stdio" in command else None
