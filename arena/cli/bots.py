"""`arena submit`, `connect`, `bots` and `logs`."""

from pathlib import Path
from typing import Annotated

import typer

from arena.cli import options
from arena.errors import ArenaError
from referee.limits import MOST_TABLES, REMOTE_TABLES

app = typer.Typer()


@app.command()
def submit(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The bot's name in the arena.")],
    bot: Annotated[
        str, typer.Argument(metavar="BOT", help="A .py file, a folder or a zip, to upload.")
    ] = "",
    remote: Annotated[bool, typer.Option("--remote", help="It will run on your machine.")] = False,
    ladder: Annotated[str, typer.Option(metavar="NAME", help="Also join this ladder.")] = "",
    draft: Annotated[
        bool, typer.Option("--draft", help="Try it, but let it count nowhere until it is promoted.")
    ] = False,
    wait: Annotated[bool, typer.Option(help="Wait for an upload's trial.")] = True,
    as_json: options.AsJson = False,
) -> None:
    """Add a bot to the arena, or upload a new version of one."""
    from arena.cli import submitting
    from arena.cli.bot_argument import point_out_samples
    from arena.client.connection import Connection

    if remote == bool(bot):
        raise ArenaError(
            "After its name, give a bot to upload or else --remote: arena submit mine mine.py"
        )
    if remote and draft:
        raise ArenaError("Only an upload can be a draft, because the arena must keep its files.")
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
        str, typer.Option(envvar="ARENA_BOT_TOKEN", help="From `arena submit NAME --remote`.")
    ] = "",
    matches: Annotated[int, typer.Option(min=1, max=16, help="Matches at once.")] = 1,
    tables: Annotated[
        int,
        typer.Option(
            min=1,
            max=MOST_TABLES,
            help="The most games at once. An outage of a few minutes forfeits them all.",
        ),
    ] = REMOTE_TABLES,
    logs: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep all that the bot prints here.")
    ] = None,
    quiet: Annotated[bool, typer.Option("--quiet", help="Do not tell of each match.")] = False,
) -> None:
    """Play a remote bot from this machine, until Ctrl-C. Changed files make a new version."""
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
        tell = (lambda _: None) if quiet else output.remark
        with closing(RemoteBot(arena, supervisor, arrival, tell, tables)) as player:
            try:
                player.wait_for_matches()
            finally:
                if player.is_playing:
                    tell("Finishing the open games; Ctrl-C now would forfeit them.")
                player.finish()


@app.command("bots")
def list_bots(
    name: Annotated[str, typer.Argument(metavar="BOT_NAME", help="Show this one in full.")] = "",
    as_json: options.AsJson = False,
) -> None:
    """List the arena's bots, or one bot's versions and competitions."""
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
            when, hashed = v["submitted_at"][:19], v["fingerprint"][:12]
            role = " (draft)" if v["draft"] else " (current)" * (v["number"] == bot["version"])
            line = f"Version {v['number']}{role}, {when}Z, {v['state']} {hashed}"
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
    """Show the end of a bot's log: its printing, its tracebacks and its forfeits."""
    from arena.cli import output
    from arena.client.connection import Connection
    from arena.v1.arena_pb2 import Name

    with Connection() as arena:
        text = arena.call(arena.public.GetLog, Name(name=name)).text
    output.report({"bot": name, "log": text}, as_json, text.rstrip() or "Its log is empty.")


def _remark(bot: dict[str, object], online: list[str]) -> str:
    if bot["disqualified"]:
        return "disqualified"
    if bot["only_drafts"]:
        return "only drafts"
    return "" if bot["kind"] != "remote" else "online" if bot["name"] in online else "offline"
