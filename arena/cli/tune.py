"""`arena tune`."""

from pathlib import Path
from typing import Annotated

import typer

from arena.cli import options
from arena.errors import ArenaError

app = typer.Typer()


@app.command()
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
        typer.Option(
            min=1,
            metavar="N",
            help="The most games to play. The last fifth of them are used to confirm the best "
            "values.",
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
        typer.Option(
            min=1,
            metavar="N",
            help="The number of processes to use. By default there is one for each core.",
        ),
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Find the best values for a Python bot's parameters.

    The command tries many values, and then confirms the best ones on deals that it has not used.
    """
    from functools import partial

    from arena import workbench
    from arena.cli.results import run_and_report
    from arena.local.rules_file import read_rules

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
