"""Prints standings and cross tables."""

from arena.cli.output import Document, stdout
from arena.competitions.results_text import results_text
from arena.terminal import draw


def show_results(document: Document) -> None:
    draw(results_text(document), stdout)
