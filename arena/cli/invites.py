"""Handing out invites: as a file for a mail merge, or on the screen."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from arena.cli.output import Document
from arena.course.invites import invites_csv
from arena.errors import ArenaError
from arena.files import replacing


@contextmanager
def invites_file(path: Path | None) -> Iterator[Callable[[Sequence[Document]], object]]:
    """Yield a function that saves invites at `path`, if there is one.

    Ask for the invites inside the block. They are shown only once, so the file is opened first.
    """
    if path is None:
        yield lambda _: None
        return
    if path.exists():
        raise ArenaError(
            f"{path} exists already, and may hold invites that cannot be shown again. "
            "Give --out the name of a new file."
        )
    with replacing(path, private=True) as file:
        yield lambda invites: file.write(invites_csv(invites).encode("utf-8-sig"))


def as_message(invite: Document) -> str:
    name, link = invite["name"], invite["sign_in_link"]
    command = f"arena login {invite['invite']}"
    if not link:
        return f"Log in again with this:\n  {command}"
    if not invite["token"]:
        return f"Give {name} this link, which works once:\n  {link}\nOr instead this:\n  {command}"
    return f"Give {name} this:\n  {command}\nOr this link, which signs a browser in once:\n  {link}"
