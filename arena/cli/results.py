"""Runs one of the workbench's tools for a command, and prints its result."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import typer

from arena.cli.output import report, stdout
from arena.terminal import draw

if TYPE_CHECKING:
    from arena.workbench.results.report import Report


def run_and_report(run: Callable[[], "Report"], as_json: bool) -> None:
    """After Ctrl-C it reports what is known so far."""
    from arena.workbench.results.report import Interrupted

    try:
        result, interrupted = run(), False
    except Interrupted as stop:
        result, interrupted = stop.result, True
    report(result.to_dict(), as_json, lambda _: draw(result.parts(), stdout))
    if interrupted:
        raise typer.Exit(130)
