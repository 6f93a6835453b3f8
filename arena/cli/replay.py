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

app = typer.Typer(help="Download, read and check replays.", no_args_is_help=True)
app.add_typer(replay_study.app)
app.add_typer(replay_analyse.app)
app.add_typer(replay_rerun.app)
app.add_typer(replay_view.app)
app.add_typer(replay_export.app)


@app.command()
def download(
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to; .gz compresses.")],
    tournament: Annotated[str, typer.Option(metavar="NAME")] = "",
    ladder: Annotated[str, typer.Option(metavar="NAME")] = "",
    challenge: Annotated[
        int | None,
        typer.Option(metavar="ID", min=1, max=10**9, help="Only this challenge's games."),
    ] = None,
    bot: Annotated[str, typer.Option(metavar="NAME", help="Only this bot's games.")] = "",
    opponent: Annotated[str, typer.Option(metavar="NAME", help="Only against this one.")] = "",
    result: Annotated[str, typer.Option(help="The bot's: win, loss, draw or forfeit.")] = "",
    limit: Annotated[int | None, typer.Option(min=1, help="Stop after so many games.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Download finished games from the arena, oldest first."""
    from itertools import islice

    from arena.cli import output
    from arena.client import following
    from arena.client.connection import Connection
    from arena.errors import ArenaError
    from arena.replays.files import as_line, writing
    from arena.v1.arena_pb2 import CompetitionName, GameFilter

    if tournament and ladder:
        raise ArenaError("Give --tournament or --ladder, not both.")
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
    """Deal and score every game again, offline, and name the first thing that is wrong."""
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
