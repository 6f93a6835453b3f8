"""`arena new`, `check` and `compare`."""

from pathlib import Path
from typing import Annotated

import typer

from arena.cli import options
from referee.limits import MOST_TABLES

app = typer.Typer()


@app.command()
def new(
    name: Annotated[
        Path,
        typer.Argument(metavar="NAME", help="The folder to make. Its name is also the bot's name."),
    ],
    language: Annotated[
        str,
        typer.Option(metavar="python|javascript|java", help="The language to write the bot in."),
    ] = "python",
    as_json: options.AsJson = False,
) -> None:
    """Start a new bot.

    This makes a folder that holds a working bot for you to improve, and a test for it.
    """
    from arena.cli import output
    from arena.workbench.new import TEST_COMMANDS, new_bot

    language = language.lower()
    files = new_bot(name, language)
    test = TEST_COMMANDS[language]
    output.report(
        {"folder": str(name), "language": language, "files": files, "test": test},
        as_json,
        f"Made {name}, with {', '.join(files)}. Next:\n"
        f"  arena check {name}\n"
        f"  arena compare {name} simple\n"
        f"Its test runs in that folder: {', then '.join(test)}",
    )


@app.command()
def check(
    bot: options.BotArgument,
    move_time: options.MoveTime = 0.25,
    bank: options.Bank = 30.0,
    as_json: options.AsJson = False,
) -> None:
    """Check that a bot is ready to submit.

    The bot is put in the rare situations that often make bots crash. The command also times it, and
    checks that its files could be uploaded.
    """
    from arena.cli import output
    from arena.cli.bot_argument import point_out_samples
    from arena.cli.results import run_and_report
    from arena.local.bot_log import TerminalLog
    from arena.packaging.spec import prepared
    from arena.workbench.checking.drills import DRILLS
    from arena.workbench.checking.run import check
    from referee.clock import Clock

    point_out_samples(bot)
    with prepared(bot, quiet=True) as spec, output.progress("Checking", len(DRILLS)) as update:
        log = TerminalLog(spec.name)
        result = check(spec, Clock(move_time, bank), log, lambda: update(advance=1))
    run_and_report(lambda: result, as_json)
    if not result.ok:
        raise typer.Exit(1)


@app.command()
def compare(
    new: Annotated[str, typer.Argument(metavar="NEW", help=options.BOT_HELP)],
    old: Annotated[
        str,
        typer.Argument(
            metavar="OLD", help="The bot to measure it against, such as your last version."
        ),
    ],
    against: Annotated[
        list[str] | None,
        typer.Option(
            metavar="BOT",
            help="Have both bots play this opponent on the same deals, and not each other. Repeat "
            "the option for several opponents.",
        ),
    ] = None,
    games: Annotated[
        int | None,
        typer.Option(
            min=2,
            max=options.MOST_GAMES,
            metavar="N",
            help="Play this many games, and do not stop as soon as the answer is clear.",
        ),
    ] = None,
    bounds: Annotated[
        tuple[float, float],
        typer.Option(
            metavar="LOW HIGH",
            help="The test decides between these two improvements, which are in Elo rating "
            "points. The closer they are, the more games it needs.",
        ),
    ] = (0.0, 20.0),
    error_rate: Annotated[
        float,
        typer.Option(
            metavar="SHARE",
            help="How often the test may pick the wrong one of those two improvements.",
        ),
    ] = 0.05,
    rules: options.RulesSource = "standard",
    rule: options.RuleChanges = None,
    seed: options.Seed = None,
    out: options.SaveTo = None,
    move_time: options.MoveTime = 0.25,
    bank: options.Bank = 30.0,
    tables: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=MOST_TABLES,
            show_default="64",
            metavar="N",
            help="The most games to play at the same time.",
        ),
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Find out whether one bot is better than another.

    The bots play until the result is unlikely to be luck. Use this after each change to your bot,
    to learn whether the change helped.
    """
    from functools import partial

    from arena import workbench
    from arena.cli.results import run_and_report
    from arena.local.rules_file import read_rules
    from arena.workbench.comparing.run import TABLES

    run = partial(
        workbench.compare,
        new,
        old,
        against=against or (),
        games=games,
        bounds=bounds,
        error_rate=error_rate,
        seed=seed,
        rules=read_rules(rules, rule or ()),
        out=out,
        keep_games=False,
        move_time=move_time,
        bank=bank,
        tables=tables or TABLES,
    )
    run_and_report(run, as_json)
