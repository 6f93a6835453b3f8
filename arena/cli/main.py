"""The entry point: gathers the commands, and turns known failures into one sentence."""

import os
import sys

import typer

from arena.cli import play, replay, workbench
from arena.errors import ArenaError

app = typer.Typer(
    help="Gin Arena: submit a bot, run ladder tournaments and download match replays.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.add_typer(workbench.app)
app.add_typer(play.app)
app.add_typer(replay.app, name="replay")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("gin-arena"))
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(
        False, "--version", callback=_show_version, is_eager=True, help="Show the version."
    ),
) -> None:
    pass


def main() -> None:
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # we explain failures ourselves
    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")  # children only ever exec
    try:
        app(prog_name="arena")
    except ArenaError as error:
        from arena.cli.output import plain

        sys.exit(plain(str(error)))
