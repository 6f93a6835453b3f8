"""`arena play`: a round robin on this machine, or a person against a bot."""

from pathlib import Path
from typing import Annotated

import typer

from arena.cli import options
from referee.limits import MOST_TABLES

app = typer.Typer()


@app.command()
def play(
    context: typer.Context,
    bots: Annotated[list[str], typer.Argument(metavar="BOT", help=options.BOT_HELP)],
    games: options.Games = 100,
    rules: options.RulesSource = "standard",
    rule: options.RuleChanges = None,
    seed: options.Seed = None,
    out: options.SaveTo = None,
    move_time: options.MoveTime = 0.25,
    bank: options.Bank = 30.0,
    tables: Annotated[
        int,
        typer.Option(
            min=1, max=MOST_TABLES, metavar="N", help="The most games to play at the same time."
        ),
    ] = MOST_TABLES,
    referees: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=256,
            metavar="N",
            help="The number of referee processes to use. By default it depends on how many cores "
            "this machine has.",
        ),
    ] = None,
    logs: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Save everything that the bots print in this folder."),
    ] = None,
    debug: Annotated[
        bool,
        typer.Option(
            "--debug",
            help="Play one game at a time with no time limits, so that breakpoints in a Python "
            "bot work.",
        ),
    ] = False,
    human: Annotated[
        bool, typer.Option("--human", help="Play against the bot yourself, in a browser.")
    ] = False,
    open_browser: Annotated[
        bool | None,
        typer.Option(
            "--open/--no-open",
            help="With --human, open the game in a browser. By default it is opened.",
        ),
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Play bots against each other, or play one yourself.

    The games are played on this machine, so you need no arena. Name two or more bots, and each pair
    plays a match. To play against a bot yourself, name that bot and add --human.
    """
    import sys
    from contextlib import redirect_stdout

    from arena import workbench
    from arena.cli.results import run_and_report
    from arena.errors import ArenaError
    from arena.local.rules_file import read_rules

    if human:
        from functools import partial

        from arena.cli.play_human import check_arguments, invite
        from arena.workbench.human.run import play_human
        from referee.clock import Clock

        check_arguments(context, bots)
        terms = read_rules(rules, rule or ()), Clock(move_time, bank), seed
        on_ready = partial(invite, open_browser=open_browser is not False, as_json=as_json)
        return run_and_report(partial(play_human, bots[0], *terms, out, logs, on_ready), as_json)
    if open_browser is not None:
        raise ArenaError("--open and --no-open go only with --human.")
    if len(bots) < 2:
        raise ArenaError(
            f"Name at least two bots, as in: arena play {bots[0]} simple. "
            "To play it yourself, add --human."
        )

    def run() -> workbench.PlayResult:
        # A bot that is being debugged prints from this process.
        with redirect_stdout(sys.stderr if as_json else sys.stdout):
            return workbench.play(
                *bots,
                games=games,
                seed=seed,
                rules=read_rules(rules, rule or ()),
                out=out,
                keep_games=False,
                debug=debug,
                move_time=move_time,
                bank=bank,
                tables=tables,
                logs=logs,
                referees=referees,
            )

    return run_and_report(run, as_json)
