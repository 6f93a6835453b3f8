"""`arena replay view`."""

from pathlib import Path
from typing import Annotated

import typer

from arena.cli import options

app = typer.Typer()

PageFile = Annotated[
    Path | None,
    typer.Option(
        "--out",
        metavar="FILE.html",
        help="Save the page in this file. By default, .html is added to the name of the file "
        "of games.",
    ),
]
OpenBrowser = Annotated[
    bool | None,
    typer.Option(
        "--open/--no-open",
        help="Open the page in a browser. By default it is opened if you are at a terminal "
        "and have not used --json.",
    ),
]


@app.command()
def view(
    file: options.ReplayFile,
    game: options.GameInFile = None,
    losses: options.Losses = None,
    hand: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Open the page at this hand.")
    ] = None,
    move: Annotated[
        int, typer.Option(min=0, metavar="N", help="Open the page at this move of the hand.")
    ] = 0,
    analyse: Annotated[
        bool | None,
        typer.Option(
            "--analyse/--no-analyse",
            help="Show the mistakes and each player's chance of winning. By default they are "
            "shown if there are at most 10 games and you have not used --no-spoilers.",
        ),
    ] = None,
    out: PageFile = None,
    open_browser: OpenBrowser = None,
    no_spoilers: Annotated[
        bool,
        typer.Option("--no-spoilers", help="Hide each result until the page has played up to it."),
    ] = False,
    as_json: options.AsJson = False,
) -> None:
    """Watch recorded games in a browser.

    The command writes one HTML file, which works offline. The page holds the file's first 100
    games, a bot's first 100 losses, or the game that --game names.
    """
    import sys
    import webbrowser
    from itertools import islice

    from arena.cli import output
    from arena.errors import ArenaError, NotFound
    from arena.files import replacing
    from arena.local.each_game import analyses_for_page
    from arena.replays.files import find_replay, read_replays
    from arena.replays.numbering import MoveNumber
    from arena.replays.selecting import lost_by
    from arena.viewer import MOST_GAMES, offline_page

    games = read_replays(file) if game is None else iter([find_replay(file, game)])
    if losses is not None:
        games = lost_by(losses, games)
    replays = list(islice(games, MOST_GAMES))
    if not replays:
        raise NotFound(f"{file} has no games.")
    truncated = next(games, None) is not None
    out = out or file.with_name(f"{file.name}.html")
    if out.suffix.lower() not in (".html", ".htm"):
        raise ArenaError(f"Browsers will not show {out} as a page. End its name with .html.")
    if out.resolve() == file.resolve():
        raise ArenaError(f"The page would replace the replays in {file}. Give --out another name.")
    with replacing(out) as page:
        analyses = analyses_for_page(replays, bool(analyse) if no_spoilers else analyse)
        start = MoveNumber(hand or 1, move) if hand or move else None
        page.write(offline_page(replays, not no_spoilers, analyses, start).encode())

    if truncated:
        output.remark(f"The page holds the first {MOST_GAMES} games. Use --game for any other.")
    if analyse is None and not (analyses or no_spoilers):
        output.remark("To see mistakes too, add --analyse, or pick one game with --game.")
    count = f"{len(replays)} game{'' if len(replays) == 1 else 's'}"
    document = {"page": str(out), "games": len(replays), "truncated": truncated}
    output.report(document, as_json, f"Wrote {count} to {out}.")
    if open_browser is None:
        open_browser = sys.stdout.isatty() and not as_json
    if open_browser and not webbrowser.open(out.resolve().as_uri()):
        output.remark("No browser could be started. Open the file in one yourself.")
