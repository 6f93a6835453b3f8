"""From BOT arguments to bots that a local run can launch."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from arena.cli.bot_log import TerminalLog
from arena.local.run import Entrants
from arena.local.schedule import distinct
from arena.runner.launch import launch
from arena.runner.spec import prepared


@contextmanager
def entrants(bots: Sequence[str], logs: Path | None = None) -> Iterator[Entrants]:
    with ExitStack() as stack:
        specs = [stack.enter_context(prepared(bot)) for bot in bots]
        names = distinct([spec.name for spec in specs])
        yield {
            name: partial(launch, spec, TerminalLog(name, logs))
            for name, spec in zip(names, specs, strict=True)
        }
