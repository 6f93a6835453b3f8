"""`arena replay show`, `analyse`, `view` and `export`, which need numpy."""

import sys
import webbrowser
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from arena import workbench
from arena.analysis.luck import luck_by_hand
from arena.cli import options, output
from arena.cli.output import run_and_report
from arena.errors import ArenaError, NotFound
from arena.files import replacing
from arena.local.each_game import analyses_for_page
from arena.presenters.text import counted
from arena.replays.files import chosen_replays, find_replay
from arena.replays.format import Replay
from arena.replays.numbering import MoveNumber
from arena.replays.selecting import lost_by
from arena.replays.text import narrate
from arena.training.export import export_decisions
from arena.training.replays import games_and_seats
from arena.viewer import MOST_GAMES, offline_page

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


def show(
    file: options.ReplayFile, game: options.GameInFile = None, as_json: options.AsJson = False
) -> None:
    """The command also says how lucky each player was. It shows the file's first game unless you
    use --game.
    """
    replay = find_replay(file, game)
    luck = luck_by_hand(replay)
    by_seat = [[round(value, 4) + 0.0, round(-value, 4) + 0.0] for value in (sum(luck), *luck)]
    document = {**replay, "luck": by_seat[0], "luck_by_hand": by_seat[1:]}
    output.report(document, as_json, "\n".join(narrate(replay, luck)))


def analyse(
    file: options.ReplayFile,
    bot: Annotated[
        str | None, typer.Option(metavar="NAME", help="Judge only this bot's moves.")
    ] = None,
    game: options.GameInFile = None,
    losses: options.Losses = None,
    limit: options.Limit = None,
    top: Annotated[int, options.count("The number of mistakes to describe.")] = 10,
    every_move: Annotated[
        bool,
        typer.Option(
            "--every-move", help="Also list every decision, with the best move that was available."
        ),
    ] = False,
    jobs: Annotated[
        int | None,
        options.count(
            "The number of processes to use. By default, a long run uses every core.", most=256
        ),
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """The sample bot champion judges each move, using only what that player could see. A move's
    cost is the chance of winning the game that it gave away. The command describes the costliest
    moves, and totals the cost for each bot.
    """
    run = partial(
        workbench.analyse,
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


def view(
    file: options.ReplayFile,
    game: options.GameInFile = None,
    losses: options.Losses = None,
    hand: Annotated[int | None, options.count("Open the page at this hand.")] = None,
    move: Annotated[int, options.count("Open the page at this move of the hand.", least=0)] = 0,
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
    """The command writes one HTML file, which works offline. The page holds the file's first 100
    games, a bot's first 100 losses, or the game that --game names.
    """
    games = chosen_replays(file, game)
    if losses is not None:
        games = lost_by(losses, games)
    replays = list(islice(games, MOST_GAMES))
    if not replays:
        raise NotFound(f"{file} has no games.")
    if hand and hand > (hands := len(replays[0]["hands"])):
        raise NotFound(f"Game {replays[0]['id']} has {counted(hands, 'hand')}, so no hand {hand}.")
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
    document = {"page": str(out), "games": len(replays), "truncated": truncated}
    output.report(document, as_json, f"Wrote {counted(len(replays), 'game')} to {out}.")
    if open_browser is None:
        open_browser = sys.stdout.isatty() and not as_json
    if open_browser and not webbrowser.open(out.resolve().as_uri()):
        output.remark("No browser could be started. Open the file in one yourself.")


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
    """Each row also has the cards that the bot could not see, so you can use the table to study a
    bot or to train one.
    """
    if out.resolve() == file.resolve():
        raise ArenaError(f"The table would replace the replays in {file}. Give --out another name.")
    with output.progress("Exporting", None) as update:

        def read() -> Iterator[tuple[Replay, list[int]]]:
            for game in games_and_seats(file, bot):
                yield game
                update(advance=1)

        games, decisions = export_decisions(read(), out)
    document = {"file": str(out), "games": games, "decisions": decisions}
    sentence = f"Wrote {counted(decisions, 'decision')} of {counted(games, 'game')} to {out}."
    output.report(document, as_json, sentence)
