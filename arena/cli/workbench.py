"""`arena new`, `check`, `compare` and `tune`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from arena import workbench
from arena.cli import options, output
from arena.cli.output import run_and_report
from arena.errors import ArenaError
from arena.local.bot_log import TerminalLog
from arena.local.rules_file import read_rules
from arena.packaging.spec import point_out_samples, prepared
from arena.presenters.text import as_argument
from arena.v1.runtimes_pb2 import RuntimeTable
from arena.workbench.arguments import TABLES_TO_COMPARE
from arena.workbench.checking.drills import DRILLS
from arena.workbench.checking.run import check as check_bot
from arena.workbench.new import TEST_COMMANDS, new_bot
from referee.clock import Clock


def new(
    name: Annotated[
        Path,
        typer.Argument(metavar="NAME", help="The folder to make. Its name is also the bot's name."),
    ],
    language: Annotated[
        str,
        typer.Option(metavar="|".join(TEST_COMMANDS), help="The language to write the bot in."),
    ] = "python",
    as_json: options.AsJson = False,
) -> None:
    """This makes a folder that holds a working bot for you to improve, and a test for it."""
    language = language.lower().replace("c++", "cpp")
    files = new_bot(name, language)
    test = TEST_COMMANDS[language]
    output.report(
        {"folder": str(name), "language": language, "files": files, "test": test},
        as_json,
        f"Made {name}, with {', '.join(files)}. Next:\n"
        f"  arena check {as_argument(name)}\n"
        f"  arena compare {as_argument(name)} simple\n"
        f"Its test runs in that folder: {', then '.join(test)}",
    )


def check(
    bot: options.BotArgument,
    move_time: options.MoveTime = 0.25,
    bank: options.Bank = 30.0,
    as_json: options.AsJson = False,
) -> None:
    """The bot is put in the rare situations that often make bots crash. The command also times it,
    and checks that its files could be uploaded.
    """
    point_out_samples(bot)
    with prepared(bot, quiet=True) as spec, output.progress("Checking", len(DRILLS)) as update:
        log = TerminalLog(spec.name)
        result = check_bot(spec, Clock(move_time, bank), log, lambda: update(advance=1), _runtimes)
    run_and_report(lambda: result, as_json)
    if not result.ok:
        raise typer.Exit(1)


def _runtimes() -> RuntimeTable | None:
    from arena.cli.runtimes import of_own_arena  # noqa: PLC0415 (gRPC takes 60 ms to import)

    return of_own_arena()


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
        options.count(
            "Play this many games, and do not stop as soon as the answer is clear.",
            least=2,
            most=options.MOST_GAMES,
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
    tables: options.Tables = TABLES_TO_COMPARE,
    checkpoint: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Save the games in this file as they are played. If the file exists, the "
            "comparison carries on from it.",
        ),
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """The bots play until the result is unlikely to be luck. Use this after each change to your
    bot, to learn whether the change helped.
    """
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
        tables=tables,
        checkpoint=checkpoint,
    )
    run_and_report(run, as_json)


def tune(
    bot: options.BotArgument,
    param: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=VALUES",
            help="A parameter to tune, with a range such as knock_at=0..10 or danger=0.5..4.0, or "
            "with choices such as style=bold,shy. Repeat the option for each parameter.",
        ),
    ] = None,
    against: Annotated[
        list[str] | None,
        typer.Option(
            metavar="BOT",
            help="The opponent to tune against. Repeat the option for several. By default it is "
            "the bot itself, with its starting values.",
        ),
    ] = None,
    games: Annotated[
        int,
        options.count(
            "The most games to play. The last fifth of them are used to confirm the best values."
        ),
    ] = 10_000,
    checkpoint: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Save the progress in this file. If the file exists, the search carries on from "
            "it.",
        ),
    ] = None,
    rules: options.RulesSource = "standard",
    rule: options.RuleChanges = None,
    seed: options.Seed = None,
    jobs: Annotated[
        int | None,
        options.count("The number of processes to use. By default there is one for each core."),
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """It tries many values, and then confirms the best ones on deals that it has not used."""
    params: dict[str, str] = {}
    for text in param or ():
        name, _, values = (part.strip() for part in text.partition("="))
        if name in params:
            raise ArenaError(f"--param names {name} twice. Give it one range or list of choices.")
        if "=" in values:
            raise ArenaError(f"Give each parameter a --param of its own, unlike {text}.")
        params[name] = values
    run = partial(
        workbench.tune,
        bot,
        params,
        against=against or (),
        games=games,
        seed=seed,
        rules=read_rules(rules, rule or ()),
        jobs=jobs,
        checkpoint=checkpoint,
    )
    run_and_report(run, as_json)
