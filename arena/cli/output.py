"""What commands print: results on stdout, progress and remarks on stderr."""

import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from arena.terminal import Grid, draw, text_console
from arena.terminal import plain as plain
from arena.terminal import progress as progress
from arena.terminal import remark as remark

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


def first_few(names: Sequence[str], most: int) -> str:
    """
    >>> first_few(["a", "b", "c", "d"], 2), first_few(["a", "b"], 2)
    ('a, b and 2 more', 'a, b')
    """
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A heading that starts with > aligns its column to the right."""
    draw([Grid(headings, list(rows))], stdout)
