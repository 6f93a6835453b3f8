"""Tables, remarks and progress, for the commands and for the workbench in Python.

Rich takes 30 ms to import, so it is imported only to draw a table or a bar.
"""

import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from html import escape
from typing import IO, TYPE_CHECKING, Any, Literal, NamedTuple
from unicodedata import category

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Task

_WIDEST_TEXT = 200
_REFRESH_SECONDS = 0.25


class Grid(NamedTuple):
    """A table. A heading that starts with > aligns its column to the right.

    A `tight` one has one space between columns, so that more of them fit in 80 characters.
    The `styles` of its columns and its `row_styles` are for a page: see presenters/tables.py.
    """

    headings: Sequence[str]
    rows: Sequence[Sequence[object]]
    tight: bool = False
    styles: Sequence[str] = ()
    row_styles: Sequence[str] = ()


Part = str | Grid
"""A line of text, or a table."""


def plain(text: str) -> str:
    """Without the control characters that could drive a terminal. Some names need the joiners.

    >>> plain("10\\xa0pm\\a")
    '10\\xa0pm'
    """
    return "".join(
        c for c in text if c.isprintable() or c in "\n\t\u200c\u200d" or category(c) == "Zs"
    )


def remark(text: str) -> None:
    print(f"{plain(text)}\n", end="", file=sys.stderr, flush=True)  # one write, as threads share it


def draw(parts: Iterable[Part], file: IO[str] | None = None) -> None:
    """Print them, or else write them to `file` with no colours."""
    for part in parts:
        if isinstance(part, str):
            print(plain(part), file=file, flush=True)
        else:
            _draw_table(part, file)


def _draw_table(grid: Grid, file: IO[str] | None) -> None:
    from rich import box, table  # noqa: PLC0415 (see the top)

    columns = (
        table.Column(plain(text.removeprefix(">")), justify=alignment(text), overflow="fold")
        for text in grid.headings
    )
    padding = 0 if grid.tight else (0, 1)
    drawn = table.Table(
        *columns, box=box.SIMPLE_HEAD, padding=padding, pad_edge=False, show_edge=False
    )
    for row in grid.rows:
        drawn.add_row(*(plain(str(cell)) for cell in row))
    console = _console(file=file, force_terminal=False if file else None)
    if not console.is_terminal:
        console.width = _WIDEST_TEXT
    console.print(drawn, crop=False)


def _console(**settings: Any) -> "Console":
    """With no markup or highlighting: names and logs come from users, and stay text."""
    from rich.console import Console  # noqa: PLC0415 (see the top)

    return Console(markup=False, highlight=False, emoji=False, force_jupyter=False, **settings)


def alignment(heading: str) -> Literal["left", "right"]:
    return "right" if heading.startswith(">") else "left"


def in_notebook() -> bool:
    if "IPython" not in sys.modules:
        return False
    from rich.console import Console  # noqa: PLC0415 (see the top)

    return Console().is_jupyter


@contextmanager
def progress(
    label: str, total: int | None, ticking: bool = True, shown: bool = True
) -> Iterator[Callable[..., None]]:
    """Yield a function that takes `completed`, `advance`, `total` or `description`.

    Unless it is `ticking`, the bar is drawn only by that function, and not at all in a short run.
    It then never writes over a debugger's prompt.
    """
    notebook = _NotebookBar() if in_notebook() else None
    shown = shown and threading.current_thread() is threading.main_thread()  # one bar at a time
    if not (shown and (notebook or sys.stderr.isatty())):
        yield lambda **_: None
        return
    from rich import progress as bars  # noqa: PLC0415 (see the top)

    bar = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(),
        console=_console(stderr=True, soft_wrap=True),
        transient=True,
        auto_refresh=ticking,
        refresh_per_second=1 / _REFRESH_SECONDS,
        redirect_stdout=False,
        disable=bool(notebook),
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

    def show(self, task: "Task") -> None:
        from IPython.display import DisplayHandle  # noqa: PLC0415 (only in a notebook)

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
