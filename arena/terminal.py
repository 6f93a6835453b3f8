"""Tables, remarks and progress, for the commands and for the workbench in Python."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from html import escape
from typing import Any, Literal, NamedTuple

from rich import box
from rich import progress as bars
from rich.console import Console
from rich.table import Column, Table

# No markup or highlighting: names and logs come from users, and stay text.
text_console = partial(Console, markup=False, highlight=False, emoji=False, force_jupyter=False)
stderr = text_console(stderr=True, soft_wrap=True)

_REFRESH_SECONDS = 0.25


class Grid(NamedTuple):
    """A table. A heading that starts with > aligns its column to the right.

    A `tight` one has one space between columns, so that more of them fit in 80 characters.
    """

    headings: Sequence[str]
    rows: Sequence[Sequence[object]]
    tight: bool = False


Part = str | Grid
"""A line of text, or a table."""


def plain(text: str) -> str:
    """Without the control characters that could drive a terminal. Some names need the joiners."""
    return "".join(c if c.isprintable() or c in "\n\t\u200c\u200d" else "" for c in text)


def remark(text: str) -> None:
    stderr.print(plain(text))


def draw(parts: Iterable[Part], console: Console) -> None:
    for part in parts:
        if isinstance(part, str):
            console.print(plain(part), soft_wrap=True)
            continue
        columns = (
            Column(plain(text.removeprefix(">")), justify=alignment(text), overflow="fold")
            for text in part.headings
        )
        table = Table(
            *columns,
            box=box.SIMPLE_HEAD,
            padding=0 if part.tight else (0, 1),
            pad_edge=False,
            show_edge=False,
        )
        for row in part.rows:
            table.add_row(*(plain(str(cell)) for cell in row))
        console.print(table, width=None if console.is_terminal else 200, crop=False)


def alignment(heading: str) -> Literal["left", "right"]:
    return "right" if heading.startswith(">") else "left"


def in_notebook() -> bool:
    return Console().is_jupyter


@contextmanager
def progress(label: str, total: int | None, ticking: bool = True) -> Iterator[Callable[..., None]]:
    """Yield a function that takes `completed`, `advance`, `total` or `description`.

    Unless it is `ticking`, the bar is drawn only by that function, and not at all in a short run.
    It then never writes over a debugger's prompt.
    """
    notebook = _NotebookBar() if in_notebook() else None
    bar = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(),
        console=stderr,
        transient=True,
        auto_refresh=ticking,
        refresh_per_second=1 / _REFRESH_SECONDS,
        redirect_stdout=False,
        disable=bool(notebook) or not stderr.is_terminal,
    )
    task = bar.add_task(label, total=total)
    due = time.monotonic() + 2 * _REFRESH_SECONDS

    def update(**change: Any) -> None:
        nonlocal due
        bar.update(task, **change)
        if (now := time.monotonic()) > due:
            due = now + _REFRESH_SECONDS
            if notebook:
                notebook.show(bar.tasks[0])
            elif not ticking:
                bar.start()
                bar.refresh()

    try:
        if ticking:
            bar.start()
        yield update
    finally:
        if notebook:
            notebook.clear()
        elif bar.live.is_started:
            bar.stop()


class _NotebookBar:
    """Rich's own bar would need ipywidgets there."""

    def __init__(self) -> None:
        self._display: Any = None

    def show(self, task: bars.Task) -> None:
        from IPython.display import DisplayHandle

        left = "" if task.time_remaining is None else f", {task.time_remaining:.0f} s left"
        text = f"{task.description} {task.completed:,.0f}/{task.total or 0:,.0f}{left}"
        markup = f'<progress value="{task.percentage:.1f}" max="100"></progress> {escape(text)}'
        handle: Any = self._display or DisplayHandle()  # type: ignore[no-untyped-call]
        send = handle.update if self._display else handle.display
        send({"text/html": markup, "text/plain": text}, raw=True)
        self._display = handle

    def clear(self) -> None:
        if self._display:
            self._display.update({"text/html": "", "text/plain": ""}, raw=True)
