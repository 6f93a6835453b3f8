"""`arena replay`: the commands that read, check and fetch replay files."""

from pathlib import Path
from typing import Annotated

import typer

from arena.cli import (
    options,
    replay_analyse,
    replay_export,
    replay_rerun,
    replay_study,
    replay_view,
)

app = typer.Typer(help="Download, watch, analyse and check recorded games.", no_args_is_help=True)
app.add_typer(replay_study.app)
app.add_typer(replay_analyse.app)
app.add_typer(replay_rerun.app)
app.add_typer(replay_view.app)
app.add_typer(replay_export.app)


@app.command()
def download(
    out: Annotated[
        Path,
        typer.Option(
            metavar="FILE",
            help="Save the games in this file. If its name ends in .gz, it is compressed.",
        ),
    ],
    tournament: Annotated[
        str, typer.Option(metavar="NAME", help="Download only this tournament's games.")
    ] = "",
    ladder: Annotated[
        str, typer.Option(metavar="NAME", help="Download only this ladder's games.")
    ] = "",
    challenge: Annotated[
        int | None,
        typer.Option(metavar="ID", min=1, max=10**9, help="Download only this challenge's games."),
    ] = None,
    bot: Annotated[str, typer.Option(metavar="NAME", help="Download only this bot's games.")] = "",
    opponent: Annotated[
        str,
        typer.Option(
            metavar="NAME", help="Download only the games that --bot played against this opponent."
        ),
    ] = "",
    result: Annotated[
        str,
        typer.Option(
            metavar="RESULT",
            help="Download only the games in which --bot had this result: win, loss, draw or "
            "forfeit.",
        ),
    ] = "",
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Stop after this many games.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Download finished games from the arena.

    The games are saved oldest first. You can combine the options to choose which ones you get.
    """
    from itertools import islice

    from arena.cli import output
    from arena.client import following
    from arena.client.connection import Connection
    from arena.errors import ArenaError
    from arena.replays.files import as_line, writing
    from arena.v1.arena_pb2 import CompetitionName, GameFilter

    if tournament and ladder:
        raise ArenaError(
            "A download comes from one competition. Give --tournament or --ladder, not both."
        )
    place = CompetitionName(name=tournament or ladder, kind="ladder" if ladder else "tournament")
    wanted = GameFilter(competition=place, bot=bot, opponent=opponent, result=result.lower())
    wanted.challenge = challenge or 0
    games = 0
    with Connection() as arena, writing(out) as write, output.progress("Games", None) as update:
        for replay in islice(following.download(arena, wanted), limit):
            write(as_line(replay))
            games += 1
            update(advance=1)
    output.report({"games": games, "file": str(out)}, as_json, f"Wrote {games} games to {out}.")


@app.command()
def verify(file: options.ReplayFile, as_json: options.AsJson = False) -> None:
    """Check the deals, moves and scores of recorded games.

    Each game is dealt and played again on this machine, without contacting an arena. The first
    thing that does not match its record is reported.
    """
    from arena.cli import output
    from arena.errors import ArenaError
    from arena.replays.verify import verify_file

    games, checked, unchecked, problem = 0, 0, 0, None
    with output.progress("Verifying", None) as update:
        try:
            for replay in verify_file(file):
                if replay.get("adjustment") is not None:
                    from arena.analysis.adjustments import check_adjustment  # slow to import

                    holds = check_adjustment(replay)
                    checked, unchecked = checked + holds, unchecked + (not holds)
                games += 1
                update(advance=1)
        except ArenaError as error:
            problem = error
    if as_json or not problem:
        document = {"verified": not problem, "games": games, "problem": problem and str(problem)}
        document |= {"adjustments_checked": checked, "adjustments_unchecked": unchecked}
        lines = [f"{games} games verified: deals, moves and scores hold."]
        if checked:
            lines.append(f"So does the luck that is stated for {checked} of them.")
        if unchecked:
            lines.append(
                f"The luck of {unchecked} of them was not checked, because it is from a model that "
                "this release does not have. Check it with the release that the arena was running."
            )
        output.report(document, as_json, "\n".join(lines))
    if problem:
        raise problem
