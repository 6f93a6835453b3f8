"""`arena runtimes`, and `arena admin runtime` and `packages`."""

import os
from contextlib import suppress
from typing import Annotated

import typer
from google.protobuf.empty_pb2 import Empty

from arena.cli import options, output
from arena.client.connection import Connection
from arena.client.login import saved_login
from arena.errors import ArenaError
from arena.presenters import runtimes as present
from arena.v1.runtimes_pb2 import PackagesChange, RuntimeChange, RuntimeTable

admin = typer.Typer()


def runtimes(as_json: options.AsJson = False) -> None:
    table = _fetch()
    output.report(table, as_json, present.in_a_terminal(table))


def of_own_arena() -> RuntimeTable | None:
    """Those of the arena that the user is logged in to, if there is one and it answers."""
    with suppress(ArenaError):
        if os.environ.get("ARENA_URL") or saved_login():
            return _fetch()
    return None


def _fetch() -> RuntimeTable:
    with Connection() as arena:
        return arena.call(arena.runtimes.GetRuntimes, Empty())


@admin.command()
def runtime(
    name: Annotated[
        str, typer.Argument(metavar="RUNTIME", help="The runtime's name. A new one needs an image.")
    ],
    settings: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="KEY=VALUE...",
            help="Settings, such as memory_mb=1024 or image=python:3.13-slim. With nothing after "
            "the =, the key goes back to the workers' own value.",
        ),
    ] = None,
    reset: Annotated[
        bool,
        typer.Option(
            "--reset", help="First undo every change that was made with this command or the site."
        ),
    ] = False,
    as_json: options.AsJson = False,
) -> None:
    """Change or add a runtime, with no restart.

    The change holds for every match and trial that starts afterwards.
    """
    change = RuntimeChange(name=name, reset=reset)
    for setting in settings or ():
        key, equals, value = setting.partition("=")
        if not equals:
            raise ArenaError(f"Write each setting as in memory_mb=1024, not as {setting[:60]!r}.")
        if key in change.settings:
            raise ArenaError(f"The setting {key[:60]} is given twice. Give it one value.")
        change.settings[key] = value
    with Connection() as arena:
        table = arena.call(arena.runtimes.ChangeRuntime, change)
    output.report(table, as_json, present.in_a_terminal(table))


@admin.command()
def packages(
    allow: Annotated[
        str | None,
        typer.Option(
            metavar="NAMES",
            help="The packages that a requirements.txt may ask for: any, none, or their names "
            "with commas between them.",
        ),
    ] = None,
    index: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            help="The one index that packages come from. Members can see the address, but not a "
            'name and password in it. With "", it is the workers\' default.',
        ),
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Limit uploads' packages, or set their index.

    With no option, it shows the rules as they are.
    """
    with Connection() as arena:
        table = arena.call(arena.runtimes.ChangePackages, PackagesChange(allow=allow, index=index))
    output.report(table.packages, as_json, present.packages(table.packages))
