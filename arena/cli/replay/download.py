"""`arena replay download`."""

from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from arena.cli import options, output
from arena.client import following
from arena.client.connection import Connection
from arena.errors import ArenaError
from arena.presenters.text import counted
from arena.replays.files import writing
from arena.v1.arena_pb2 import CompetitionName, GameFilter


def download(
    out: Annotated[Path, options.SAVE_TO],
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
    limit: options.Limit = None,
    as_json: options.AsJson = False,
) -> None:
    """The games are saved oldest first. You can combine the options to choose among them."""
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
            write(replay)
            games += 1
            update(advance=1)
    sentence = f"Wrote {counted(games, 'game')} to {out}."
    output.report({"games": games, "file": str(out)}, as_json, sentence)
