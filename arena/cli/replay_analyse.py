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
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Stop after this many games.")
    ] = None,
    top: Annotated[
        int, typer.Option(min=1, metavar="N", help="The number of mistakes to describe.")
    ] = 10,
    every_move: Annotated[
        bool,
        typer.Option(
            "--every-move", help="Also list every decision, with the best move that was available."
        ),
    ] = False,
    jobs: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=256,
            metavar="N",
            help="The number of processes to use. By default, a long run uses every core.",
        ),
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Find the worst mistakes in recorded games.

    The sample bot champion judges each move, using only what that player could see. A move's cost
    is the chance of winning the game that it gave away. The command describes the costliest moves,
    and totals the cost for each bot.
    """
    from arena.cli.results import run_and_report
    from arena.workbench import analyse as analyse_games

    run = partial(
        analyse_games,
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
