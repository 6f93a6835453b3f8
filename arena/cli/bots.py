"""`arena submit`, `connect`, `bots`, `logs` and `source`."""

from pathlib import Path
from typing import Annotated

import typer

from arena.cli import options
from arena.errors import ArenaError
from referee.limits import MOST_TABLES

app = typer.Typer()


@app.command()
def submit(
    name: Annotated[
        str,
        typer.Argument(
            metavar="NAME",
            help="The bot's name in the arena. Use the same name again to upload a new version.",
        ),
    ],
    bot: Annotated[
        str,
        typer.Argument(
            metavar="BOT",
            help="The .py file, folder or zip to upload. Leave it out if you use --remote.",
        ),
    ] = "",
    remote: Annotated[
        bool,
        typer.Option(
            "--remote",
            help="Upload nothing, and register a bot that you will run on your own machine with "
            "`arena connect`.",
        ),
    ] = False,
    ladder: Annotated[
        str, typer.Option(metavar="NAME", help="Also enter the bot in this ladder.")
    ] = "",
    draft: Annotated[
        bool,
        typer.Option(
            "--draft",
            help="Keep the upload as a draft, which plays only in challenges until you run `arena "
            "promote`.",
        ),
    ] = False,
    wait: Annotated[
        bool,
        typer.Option(
            help="Wait for the result of the trial. With --no-wait, the command ends as soon as "
            "the upload has arrived."
        ),
    ] = True,
    as_json: options.AsJson = False,
) -> None:
    """Add a bot to the arena, or a new version of one.

    The arena gives each upload a trial, which is a few games that it must finish without a forfeit.
    Any earlier version goes on playing until the new one has passed.
    """
    from arena.cli import submitting
    from arena.cli.bot_argument import point_out_samples
    from arena.client.connection import Connection

    if remote == bool(bot):
        raise ArenaError(
            "Give the bot's name and then the file or folder to upload, as in `arena submit mine "
            "mine.py`. For a bot that runs on your own machine, use --remote in place of the file."
        )
    if remote and draft:
        raise ArenaError(
            "Only an upload can be a draft, because the arena must keep its files. "
            "Leave out either --draft or --remote."
        )
    point_out_samples(bot)
    with Connection() as arena:
        if remote:
            submitting.submit_remote(arena, name, ladder, as_json)
        else:
            submitting.submit_upload(arena, name, bot, ladder, draft, wait, as_json)


@app.command()
def connect(
    bot: options.BotArgument,
    token: Annotated[
        str,
        typer.Option(
            envvar="ARENA_BOT_TOKEN",
            metavar="TOKEN",
            help="The bot's token, which `arena submit NAME --remote` printed.",
        ),
    ] = "",
    matches: Annotated[
        int,
        typer.Option(min=1, max=16, metavar="N", help="The most matches to play at the same time."),
    ] = 1,
    tables: Annotated[
        int,
        typer.Option(
            min=1,
            max=MOST_TABLES,
            metavar="N",
            help="The most games to play at the same time.",
        ),
    ] = MOST_TABLES,
    logs: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Save everything that the bot prints in this folder."),
    ] = None,
    quiet: Annotated[
        bool, typer.Option("--quiet", help="Do not print a line about each match.")
    ] = False,
) -> None:
    """Play in the arena with a bot that runs here.

    The bot plays its matches until you press Ctrl-C. If its files have changed since it last
    connected, the arena counts it as a new version.
    """
    from contextlib import closing, suppress
    from dataclasses import replace
    from functools import partial
    from hashlib import sha256

    from arena.cli import output
    from arena.cli.bot_argument import point_out_samples
    from arena.client.connection import Connection
    from arena.client.login import current_login
    from arena.client.remote import RemoteBot
    from arena.local.bot_log import TerminalLog
    from arena.local.launch import launch
    from arena.packaging.archive import fingerprint
    from arena.packaging.spec import prepared
    from arena.v1.lobby_pb2 import Arrival

    point_out_samples(bot)
    address = current_login()
    address = replace(address, token=token.strip() or address.token)
    with suppress(KeyboardInterrupt), prepared(bot) as spec, Connection(address) as arena:
        declared = f"{fingerprint(spec.source)}{sorted(spec.parameters.items())}"
        arrival = Arrival(fingerprint=sha256(declared.encode()).hexdigest(), matches=matches)
        supervisor = partial(launch, spec, TerminalLog(spec.name, logs))
        with closing(RemoteBot(arena, supervisor, arrival, output.remark, tables, quiet)) as player:
            try:
                player.wait_for_matches()
            finally:
                if player.is_playing:
                    output.remark("Finishing the open games; Ctrl-C now would forfeit them.")
                player.finish()


@app.command("bots")
def list_bots(
    name: Annotated[
        str,
        typer.Argument(
            metavar="BOT_NAME", help="Show this bot's versions and the competitions that it is in."
        ),
    ] = "",
    as_json: options.AsJson = False,
) -> None:
    """List the arena's bots, or show one in full."""
    from google.protobuf.empty_pb2 import Empty

    from arena.cli import output
    from arena.client.connection import Connection
    from arena.proto_json import as_document
    from arena.v1.arena_pb2 import Name

    def show_all(found: output.Document) -> None:
        output.table(
            ["Bot", "Kind", "Owner", ">Version", ""],
            (
                [b["name"], b["kind"], b["owner"], b["version"] or "–", _remark(b, found["online"])]
                for b in found["bots"]
            ),
        )

    def show_one(found: output.Document) -> None:
        bot = found["bot"]
        show_all({"bots": [bot], "online": [bot["name"]] if found["online"] else []})
        for v in found["versions"]:
            when = f", {v['submitted_at'][:19]}Z" if "submitted_at" in v else ""
            role = " (draft)" if v["draft"] else " (current)" * (v["number"] == bot["version"])
            line = f"Version {v['number']}{role}{when}, {v['state']} {v['fingerprint'][:12]}"
            output.say(f"{line}\n{v['error']}".strip())
        if ladder := bot["ladder_to_join"]:
            output.say(f"It joins {ladder} when a version next becomes its current one.")
        for entry in found["entries"]:
            output.say(f"In {entry['competition']}: {entry['state']}. {entry['note']}".strip())

    with Connection() as arena:
        if name:
            details = arena.call(arena.public.GetBot, Name(name=name))
            output.report(as_document(details), as_json, show_one)
        else:
            output.report(
                as_document(arena.call(arena.public.ListBots, Empty())), as_json, show_all
            )


@app.command()
def logs(name: options.BotName, as_json: options.AsJson = False) -> None:
    """Show the end of a bot's log in the arena.

    The log holds what the bot printed, its tracebacks and the reasons for its forfeits. Only the
    bot's team and the staff can read it.
    """
    from arena.cli import output
    from arena.client.connection import Connection
    from arena.v1.arena_pb2 import Name

    with Connection() as arena:
        text = arena.call(arena.public.GetLog, Name(name=name)).text
    output.report({"bot": name, "log": text}, as_json, text.rstrip() or "Its log is empty.")


@app.command()
def source(
    name: options.BotName,
    version: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=2**31,
            metavar="N",
            help="The version to download. By default it is the newest one whose files are kept.",
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="The zip file to write. By default it is named like mybot-v2.zip."
        ),
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Download the files of an uploaded bot.

    Only the bot's team and the staff can do this.
    """
    from arena.cli import output
    from arena.client.connection import Connection
    from arena.files import replacing
    from arena.v1.things_pb2 import Player

    with Connection() as arena:
        chunks = arena.stream(arena.review.GetSource, Player(name=name, version=version or 0))
        offered = Path(next(chunks).filename).name
        with replacing(path := out or Path(offered)) as file:
            size = sum(file.write(chunk.data) for chunk in chunks)
    sentence = f"Wrote {offered} to {path}." if out else f"Wrote {path}."
    output.report({"file": str(path), "bytes": size}, as_json, sentence)


def _remark(bot: dict[str, object], online: list[str]) -> str:
    if bot["disqualified"]:
        return "disqualified"
    if bot["only_drafts"]:
        return "only drafts"
    return "" if bot["kind"] != "remote" else "online" if bot["name"] in online else "offline"
