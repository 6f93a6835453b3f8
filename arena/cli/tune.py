"""`arena tune`."""

from pathlib import Path
from typing import Annotated

import typer

from arena.cli import options
from arena.errors import ArenaError


def tune(
    bot: options.BotArgument,
    param: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=VALUES",
            help="A parameter to tune, with a range (knock_at=0..10, danger=0.5..4.0) or choices "
            "(style=bold,shy). It can be repeated.",
        ),
    ] = None,
    against: Annotated[
        list[str] | None,
        typer.Option(
            metavar="BOT",
            help="An opponent. It can be repeated. By default, BOT with its starting values.",
        ),
    ] = None,
    games: Annotated[
        int, typer.Option(min=1, help="The most games to play. The last fifth confirm the winner.")
    ] = 10_000,
    checkpoint: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save progress here, and carry on from it if it exists."),
    ] = None,
    rules: options.RulesSource = "standard",
    rule: options.RuleChanges = None,
    seed: options.Seed = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="The number of processes. By default, one a core.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Search for the best values of a Python bot's parameters, and confirm them on fresh deals."""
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
