"""What `arena check` found, and how it reads."""

from collections.abc import Iterator
from typing import TypedDict

from arena.terminal import Grid, Part
from arena.workbench.results.report import Report

_TIMES = (
    "Time: {startup_seconds:.1f} s to start, {ms_per_move:.1f} ms a move, the longest "
    "{longest_move_ms:.0f} ms, and at most {most_bank_seconds:.1f} s of a game's bank."
)


class Situation(TypedDict):
    name: str
    games: int
    met: int
    fault: str | None


class CheckDocument(TypedDict):
    """`problems` would lose games or stop an upload; `advice` is about what might."""

    bot: str
    ok: bool
    problems: list[str]
    advice: list[str]
    tracebacks: list[str]
    situations: list[Situation]
    decisions: int
    startup_seconds: float | None
    ms_per_move: float | None
    longest_move_ms: float | None
    most_bank_seconds: float
    upload_bytes: int | None
    most_upload_bytes: int


class CheckResult(Report):
    _document: CheckDocument

    @property
    def ok(self) -> bool:
        return self._document["ok"]

    def parts(self) -> Iterator[Part]:
        document = self._document
        if situations := document["situations"]:
            rows = [
                [s["name"], s["met"], "FAILED" if s["fault"] else "ok" if s["met"] else "not met"]
                for s in situations
            ]
            yield from (Grid(["Situation", ">Times met", "Result"], rows), "")
        if document["decisions"]:
            yield _TIMES.format_map(document)
        if size := document["upload_bytes"]:
            most = document["most_upload_bytes"] >> 20
            yield f"Upload: {size / 1024:,.1f} KiB, of at most {most} MiB."
        yield from (f"Advice: {sentence}" for sentence in document["advice"])
        yield from (f"Problem: {sentence}" for sentence in document["problems"])
        yield f"{document['bot']} {'is ready to submit' if self.ok else 'is not ready'}."
