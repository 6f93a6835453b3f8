"""The entry point: runs a command, and turns known failures into one sentence."""

import io
import os
import signal
import sys
from contextlib import suppress
from itertools import takewhile

import typer

from arena import manual
from arena.cli.commands import Commands
from arena.errors import ArenaError
from arena.terminal import plain
from referee.garbage import collect_garbage_seldom

app = typer.Typer(
    cls=Commands,
    help="Gin Arena lets you write a Gin Rummy bot, test it on this machine, and enter it in "
    "ladders and tournaments.\n\nTo make your first bot, run `arena new mybot`. To learn about "
    "any command, add --help after it.",
    # Click does not wrap a paragraph that begins with \b, so the path stays whole.
    epilog="\b\nThe manual is at /docs/ on your arena's web site. Its files are also in\n"
    f"{manual.FOLDER}",
    no_args_is_help=True,
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version  # noqa: PLC0415 (it takes 10 ms)

        print(version("gin-arena"))
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(
        False,
        "--version",
        callback=_show_version,
        is_eager=True,
        help="Show the version of Gin Arena.",
    ),
) -> None:
    pass


def main() -> None:
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # we explain failures ourselves
    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")  # children only ever exec
    # As in arena/endpoint.py, which a command may import only after it has started a server.
    os.environ.setdefault("GRPC_DNS_RESOLVER", "native")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # on busy cores its threads cost 30 times
    collect_garbage_seldom()
    # Either one unwinds, so no bot is left running. A shell starts background jobs deaf to SIGINT.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a Windows pipe has no ≈ or ♠
    try:
        app(prog_name="arena")
    except ArenaError as error:
        from arena.presenters.text import with_times  # noqa: PLC0415 (protobuf takes 20 ms)

        _fail_in_json(plain(str(error)))
        sys.exit(plain(with_times(str(error))))
    except SystemExit as stop:
        if stop.code:
            # Typer exits while it handles a usage error, whose class it does not export.
            usage_error = getattr(stop.__context__, "format_message", None)
            _fail_in_json(usage_error() if usage_error else "The command was interrupted.")
        raise
    except Exception as error:
        _fail_in_json(f"The command failed unexpectedly, with {type(error).__name__}: {error}")
        raise


def _fail_in_json(sentence: str) -> None:
    """The arguments are read here, because after a usage error no command has been given them."""
    if "--json" in takewhile(lambda argument: argument != "--", sys.argv[1:]):
        from arena.cli.output import report_failure  # noqa: PLC0415 (protobuf takes 20 ms)

        with suppress(BrokenPipeError):
            report_failure(sentence)
