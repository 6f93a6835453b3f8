"""The replay viewer as a result gives it, for a notebook, a browser or a file."""

import os
import webbrowser
from html import escape
from pathlib import Path
from tempfile import NamedTemporaryFile

from arena.errors import ArenaError
from arena.files import replacing
from arena.terminal import in_notebook, remark
from arena.workbench.arguments import absolute, type_checked


class ViewerPage:
    """The replay viewer with some games in it. A notebook shows it in the cell's output."""

    def __init__(self, html: str) -> None:
        self.html = html

    @type_checked
    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as one HTML file that works offline."""
        if Path(path).suffix.lower() not in (".html", ".htm"):
            raise ArenaError(f"Browsers will not show {path} as a page; end its name with .html.")
        with replacing(absolute(path)) as file:
            file.write(self.html.encode())

    def open(self) -> None:
        """Show it in a browser. The file stays, since the browser reads it later."""
        with NamedTemporaryFile(prefix="arena-games-", suffix=".html", delete=False) as file:
            file.write(self.html.encode())
        if not webbrowser.open(Path(file.name).as_uri()):
            remark(f"No browser could be started; open {file.name} in one yourself.")

    def shown(self, open: bool | None) -> "ViewerPage":
        """By default it is opened anywhere but in a notebook."""
        if not in_notebook() if open is None else open:
            self.open()
        return self

    def _repr_html_(self) -> str:
        return (
            f'<iframe title="Replay viewer" sandbox="allow-scripts" srcdoc="{escape(self.html)}" '
            'style="width: 100%; height: 760px; border: 0"></iframe>'
        )

    def __repr__(self) -> str:
        return "<the replay viewer; save(path) writes it, and open() shows it in a browser>"
