"""`arena replay export`."""

from pathlib import Path
from typing import Annotated

import typer

from arena.cli import options

app = typer.Typer()


@app.command()
def export(
    file: options.ReplayFile,
    out: Annotated[
        Path,
        typer.Option(
            metavar="FILE.csv|FILE.npz",
            help="The file to write. End its name in .csv for a spreadsheet, or in .npz for numpy.",
        ),
    ],
    bot: Annotated[
        str | None, typer.Option(metavar="NAME", help="Export only this bot's decisions.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Save every decision as a row of a table.

    Each row also has the cards that the bot could not see, so you can use the table to study a bot
    or to train one.
    """
    from collections.abc import Iterator

    from arena.cli import output
    from arena.errors import ArenaError
    from arena.training.export import export_decisions
    from arena.training.replays import Example, examples_by_game

    if out.resolve() == file.resolve():
        raise ArenaError(f"The table would replace the replays in {file}. Give --out another name.")
    with output.progress("Exporting", None) as update:

        def read() -> Iterator[list[Example]]:
            for examples in examples_by_game(file, bot):
                yield examples
                update(advance=1)

        games, decisions = export_decisions(read(), out)
    document = {"file": str(out), "games": games, "decisions": decisions}
    output.report(document, as_json, f"Wrote {decisions} decisions of {games} games to {out}.")
