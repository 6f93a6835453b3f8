"""`arena play`: a round robin on this machine, or a person against a bot."""

import sys
import threading
import webbrowser
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from arena import workbench
from arena.cli import options
from arena.cli.output import remark, run_and_report
from arena.enums import Luck
from arena.errors import ArenaError
from arena.local.rules_file import read_rules
from referee.clock import Clock
from referee.limits import MOST_TABLES

_ONLY_FOR_BOTS = {
    "games": "Choose Play again on the page for each further game.",
    "tables": "You play one game at a time.",
    "referees": "You play one game at a time.",
    "luck": "Play the game first, and then run `arena replay show FILE` to see your luck.",
    "debug": "Play the game first, and then run `arena replay rerun FILE BOT --debug` on it.",
}


def play(
    context: typer.Context,
    bots: Annotated[list[str], typer.Argument(metavar="BOT", help=options.BOT_HELP)],
    games: options.Games = 100,
    rules: options.RulesSource = "standard",
    rule: options.RuleChanges = None,
    luck: options.LuckSetting = Luck.OFF,
    seed: options.Seed = None,
    out: options.SaveTo = None,
    move_time: options.MoveTime = 0.25,
    bank: options.Bank = 30.0,
    tables: options.Tables = MOST_TABLES,
    referees: Annotated[
        int | None,
        options.count(
            "The number of referee processes to use. By default it depends on how many cores "
            "this machine has.",
            most=256,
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
    """The games are played on this machine, so you need no arena. Name two or more bots, and each
    pair plays a match. To play against a bot yourself, name that bot and add --human.
    """
    if human:
        from arena.workbench.human.run import play_human  # noqa: PLC0415 (FastAPI takes 0.3 s)

        _check_for_human(context, bots)
        terms = read_rules(rules, rule or ()), Clock(move_time, bank), seed
        on_ready = partial(_invite, open_browser=open_browser is not False, as_json=as_json)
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
                luck=luck,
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


def _check_for_human(context: typer.Context, bots: list[str]) -> None:
    if len(bots) > 1:
        raise ArenaError(f"With --human, name just one bot, as in: arena play {bots[0]} --human")
    for name, advice in _ONLY_FOR_BOTS.items():
        if (source := context.get_parameter_source(name)) and source.name == "COMMANDLINE":
            raise ArenaError(f"--{name} does not go with --human. {advice}")


def _invite(address: str, open_browser: bool, as_json: bool) -> None:
    tell = remark if as_json else partial(print, flush=True)
    tell(f"Your table is at {address}")
    tell("Open that address if no browser does. Ctrl-C saves the game and stops.")
    if open_browser:  # in a thread, since some browsers keep the call until they are closed
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
