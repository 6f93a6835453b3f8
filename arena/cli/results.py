"""Prints standings, and the results of local runs."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import typer

from arena.cli.output import Document, report, stdout
from arena.competitions.results_text import results_text
from arena.terminal import draw

if TYPE_CHECKING:
    from arena.workbench.report import Report


def show_results(document: Document) -> None:
    draw(results_text(document), stdout)


def run_and_report(run: Callable[[], "Report"], as_json: bool) -> None:
    """After Ctrl-C it reports what is known so far."""
    from arena.workbench.report import Interrupted

    try:
        result, interrupted = run(), False
    except Interrupted as stop:
        result, interrupted = stop.result, True
    report(result.to_dict(), as_json, lambda _: draw(result.parts(), stdout))
    if interrupted:
        raise typer.Exit(130)
