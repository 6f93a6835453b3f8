"""Starts a bot as a plain process on this machine."""

import sys

from arena.runner.bridge import BridgedBot
from arena.runner.direct import DirectBot
from arena.runner.keeper import Keeper
from arena.runner.pipe import BotLog, ProcessPipe
from arena.runner.spec import BotSpec


def launch(spec: BotSpec, log: BotLog) -> Keeper:
    """The process itself begins at the keeper's `start` or `play`."""
    if spec.main is None:
        return BridgedBot(lambda: ProcessPipe(spec.run, spec.folder, log), spec.parameters, log)
    # -P keeps the bot's folder from hiding the standard library.
    command = [sys.executable, "-P", "-m", "arena.runner.direct", str(spec.main)]
    return DirectBot(lambda: ProcessPipe(command, spec.folder, log), spec.parameters, log)
