"""`arena replay analyse`."""

from functools import partial
from typing import Annotated

import typer

from arena.cli import options

app = typer.Typer()


@app.command()
def analyse(
    file: options.ReplayFile,
    bot: Annotated[
        str | None, typer.Option(metavar="NAME", help="Judge only this bot's moves.")
    ] = None,
    game: options.GameInFile = None,
    losses: options.Losses = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Stop after so many games.")] = None,
    top: Annotated[int, typer.Option(min=1, help="How many mistakes to describe.")] = 10,
    every_move: Annotated[
        bool, typer.Option("--every-move", help="Also list each decision, with the best move.")
    ] = False,
    jobs: Annotated[
        int | None,
        typer.Option(min=1, max=256, help="Processes; by default a long run uses every core."),
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Find the moves that gave away the most chance of winning, and total each bot's cost.

    The sample bot champion judges each move, from only what that seat could see.
    """
    from arena.cli.results import run_and_report
    from arena.workbench import analysing

    run = partial(
        analysing.analyse,
        file,
        bot,
        game=game,
        losses=losses,
        limit=limit,
        top=top,
        every_move=every_move,
        jobs=jobs,
    )
    run_and_report(run, as_json)
