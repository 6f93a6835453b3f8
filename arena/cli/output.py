"""What commands print: results on stdout, progress and remarks on stderr."""

import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from arena.terminal import Grid, draw, text_console
from arena.terminal import plain as plain
from arena.terminal import progress as progress
from arena.terminal import remark as remark
from arena.terminal import stderr as stderr

Document = dict[str, Any]

stdout = text_console()
_has_printed_json = False


def say(text: str = "") -> None:
    draw([text], stdout)


def report(document: Document, as_json: bool, show: Callable[[Document], None] | str) -> None:
    """Print the document as JSON, or else `show` it: through a function, or as this sentence."""
    global _has_printed_json
    if as_json:
        text = json.dumps(document, indent=2, allow_nan=False)
        _has_printed_json = True
        print(text, flush=True)
    elif isinstance(show, str):
        say(show)
    else:
        show(document)


def report_failure(sentence: str) -> None:
    """As JSON, unless the command has printed its one document already."""
    if not _has_printed_json:
        report({"error": sentence}, True, "")


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A heading that starts with > aligns its column to the right."""
    draw([Grid(headings, list(rows))], stdout)
