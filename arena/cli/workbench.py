"""`arena new`, `check` and `compare`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from arena.cli import options
from referee.limits import MOST_TABLES

app = typer.Typer()

_TIMES = (
    "Time: {startup_seconds:.1f} s to start, {ms_per_move:.1f} ms a move, the longest "
    "{longest_move_ms:.0f} ms, and at most {most_bank_seconds:.1f} s of a game's bank."
)


@app.command()
def new(
    name: Annotated[Path, typer.Argument(metavar="NAME", help="The folder to make.")],
    language: Annotated[str, typer.Option(metavar="python|javascript|java")] = "python",
    as_json: options.AsJson = False,
) -> None:
    """Start a bot: a folder with a bot that plays, and a test."""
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
    """Put a bot in the awkward situations, time it, and see that it could be uploaded."""
    from arena.cli import output
    from arena.cli.bot_argument import point_out_samples
    from arena.local.bot_log import TerminalLog
    from arena.packaging.spec import prepared
    from arena.workbench.check import check
    from arena.workbench.drills import DRILLS
    from referee.clock import Clock

    point_out_samples(bot)
    with prepared(bot) as spec, output.progress("Checking", len(DRILLS)) as update:
        log = TerminalLog(spec.name)
        document = check(spec, Clock(move_time, bank), log, lambda: update(advance=1))
    output.report(document, as_json, _show_check)
    if not document["ok"]:
        raise typer.Exit(1)


def _show_check(document: dict[str, Any]) -> None:
    from arena.cli.output import say, table

    if situations := document["situations"]:
        table(
            ["Situation", ">Times met", "Result"],
            (
                [s["name"], s["met"], "FAILED" if s["fault"] else "ok" if s["met"] else "not met"]
                for s in situations
            ),
        )
        say()
    if document["decisions"]:
        say(_TIMES.format_map(document))
    if size := document["upload_bytes"]:
        say(
            f"Upload: {size / 1024:,.1f} KiB, of at most {document['most_upload_bytes'] >> 20} MiB."
        )
    for label, key in (("Advice", "advice"), ("Problem", "problems")):
        for sentence in document[key]:
            say(f"{label}: {sentence}")
    say(f"{document['bot']} {'is ready to submit' if document['ok'] else 'is not ready'}.")


@app.command()
def compare(
    new: Annotated[str, typer.Argument(metavar="NEW", help=options.BOT_HELP)],
    old: Annotated[str, typer.Argument(metavar="OLD", help="The bot to measure it against.")],
    against: Annotated[
        list[str] | None,
        typer.Option(
            metavar="BOT",
            help="Both play this bot on the same deals, and not each other. It can be repeated.",
        ),
    ] = None,
    games: Annotated[
        int | None,
        typer.Option(
            min=2, max=options.MOST_GAMES, help="Play this many, instead of until it knows."
        ),
    ] = None,
    bounds: Annotated[
        tuple[float, float],
        typer.Option(metavar="LOW HIGH", help="The two gains, in Elo, to tell apart."),
    ] = (0.0, 20.0),
    error_rate: Annotated[
        float, typer.Option(help="How often it may take either gain for the other.")
    ] = 0.05,
    rules: options.RulesSource = "standard",
    rule: options.RuleChanges = None,
    seed: options.Seed = None,
    out: options.SaveTo = None,
    move_time: options.MoveTime = 0.25,
    bank: options.Bank = 30.0,
    tables: Annotated[
        int | None,
        typer.Option(min=1, max=MOST_TABLES, show_default="64", help="Most games at once."),
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Find out whether NEW is better than OLD, in as few games as it takes."""
    from functools import partial

    from arena import workbench
    from arena.cli.results import run_and_report
    from arena.local.rules_file import read_rules
    from arena.workbench.comparing import TABLES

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
