"""A small parent process that passes on a bot's answers many at a time. It needs Linux.

Whatever leaves a container crosses Docker's daemon, which costs more than a quick decision. The
bot's process cannot save its answers up itself: in a crash or a hang they would be lost, and the
arena would blame the wrong game. The parent outlives it, and passes on all that it had answered.
"""

import os
import signal
from collections.abc import Callable
from contextlib import suppress
from select import select
from typing import NoReturn

from arena.sdk.packed import join_answers

LONGEST_HOLD = 0.025  # seconds
_WHOLE_PIPE = 1 << 16  # what Linux lets a pipe hold


def start_relay(output: int) -> Callable[[], object]:
    """Fork, before any thread is started. Only the child returns, with `output` led to its parent.

    It calls the function that this returns when it has no more to say for now.
    """
    (lines, lines_in), (bell, bell_in) = os.pipe(), os.pipe()
    if bot := os.fork():
        _relay(bot, lines, bell, bell_in, output)
    os.dup2(lines_in, output, inheritable=False)
    for unused in (lines, lines_in, bell):
        os.close(unused)
    return lambda: os.write(bell_in, b"\0")


def _relay(bot: int, lines: int, bell: int, bell_in: int, output: int) -> NoReturn:
    for end in (lines, bell, bell_in):
        os.set_blocking(end, False)
    # The bot's death rings the bell too. Its pipe may not close, if it has started other processes.
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.signal(signal.SIGQUIT, lambda number, _: os.kill(bot, number))  # for its stack
    signal.set_wakeup_fd(bell_in, warn_on_full_buffer=False)
    died = status = 0
    while not died:
        died, status = os.waitpid(bot, os.WNOHANG)
        if not died:
            select([lines, bell], [], [])
            select([bell], [], [], LONGEST_HOLD)
        _drain(bell)
        unsent = join_answers(_drain(lines))
        while unsent:
            unsent = unsent[os.write(output, unsent) :]
    if (code := os.waitstatus_to_exitcode(status)) < 0:
        os.kill(os.getpid(), -code)  # a container's first process cannot die of its own signal
    os._exit(code if code >= 0 else 128 - code)


def _drain(pipe: int) -> bytes:
    with suppress(BlockingIOError):
        return os.read(pipe, _WHOLE_PIPE)
    return b""
