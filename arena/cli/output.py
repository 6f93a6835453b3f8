"""What commands print: results on stdout, progress and remarks on stderr."""

import json
import sys
from collections.abc import Callable, Iterable, Mapping

import typer
from google.protobuf.message import Message

from arena.proto_json import as_document
from arena.terminal import Part, draw, plain
from arena.terminal import progress as progress
from arena.terminal import remark as remark
from arena.workbench.results.report import Interrupted, Report

_has_printed_json = False


def report(
    result: Message | Mapping[str, object], as_json: bool, shown: str | Iterable[Part]
) -> None:
    """Print the result as JSON, with any messages in it, or else print what is `shown` of it."""
    global _has_printed_json
    if as_json:
        text = json.dumps(result, indent=2, allow_nan=False, default=as_document)
        _has_printed_json = True
        print(text, flush=True)
    else:
        draw([shown] if isinstance(shown, str) else shown)


def report_failure(sentence: str) -> None:
    """As JSON, unless the command has printed its one document already."""
    if not _has_printed_json:
        report({"error": sentence}, True, "")


def agrees(question: str, as_json: bool) -> bool:
    """With no one there to answer, the answer is no."""
    if as_json or not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    try:
        return typer.confirm(plain(question), err=True)
    except typer.Abort:
        remark("")
        return False


def run_and_report(run: Callable[[], Report], as_json: bool) -> None:
    """After Ctrl-C it reports what is known so far."""
    try:
        result, interrupted = run(), False
    except Interrupted as stop:
        result, interrupted = stop.result, True
    report(result.to_dict(), as_json, result.parts())
    if interrupted:
        raise typer.Exit(130)
