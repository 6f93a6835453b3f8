"""`arena entries` and `arena promote`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from arena.cli import options

if TYPE_CHECKING:
    from arena.client.connection import Connection
    from arena.v1.arena_pb2 import BotDetails

app = typer.Typer()


@app.command()
def entries(
    bot: Annotated[
        str,
        typer.Argument(
            metavar="BOT_NAME",
            help="Show the entries of the team that owns this bot. This is for the staff.",
        ),
    ] = "",
    as_json: options.AsJson = False,
) -> None:
    """Show which of your bots count in each tournament.

    For each tournament, this names the version that will play for your team, and the deadline for
    changing it.
    """
    from arena.cli import output
    from arena.client.connection import Connection

    with Connection() as arena:
        found = read_entries(arena, bot)
    output.report(found, as_json, "\n".join(describe(found)) or "No tournament is open to you.")


@app.command()
def promote(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The bot's name in the arena.")],
    number: Annotated[
        int,
        typer.Argument(
            metavar="VERSION",
            min=1,
            max=10**9,
            help="The version's number, which `arena bots NAME` lists.",
        ),
    ],
    as_json: options.AsJson = False,
) -> None:
    """Make a draft or an earlier version the one that counts.

    A promotion counts from the moment that you make it, so promote before a tournament's deadline.
    """
    from arena.cli import output
    from arena.client.connection import Connection
    from arena.proto_json import as_document
    from arena.v1.things_pb2 import Player

    with Connection() as arena:
        awaited_ladder = read_bot(arena, name).bot.ladder_to_join
        version = arena.call(arena.entries.Promote, Player(name=name, version=number))
        offer_for_tournaments(arena, version.bot, as_json)
        found = read_entries(arena, name)
        if version.state == "pending":
            lines = [
                f"Version {number} of {version.bot} will be its current one if it passes its trial."
            ]
        else:
            lines = [f"Version {number} of {version.bot} is now its current one."]
        document = as_document(version) | {"version": number, "tournaments": found["tournaments"]}
        output.report(document, as_json, "\n".join(lines + describe(found)))
        tell_of_ladder(arena, version.bot, awaited_ladder, as_json)


def read_bot(arena: "Connection", name: str) -> "BotDetails":
    from arena.v1.arena_pb2 import Name

    return arena.call(arena.public.GetBot, Name(name=name))


def offer_for_tournaments(arena: "Connection", bot: str, as_json: bool) -> None:
    """Ask whether the bot should be its team's entry, wherever another one is."""
    from arena.cli.asking import offer, swaps_for

    offer(arena, [swap for swap in swaps_for(arena, [bot]) if swap.kind == "tournament"], as_json)


def offer_for_ladder(arena: "Connection", bot: str, ladder: str, as_json: bool) -> bool:
    """The same for one ladder. Returns whether another bot had the team's place there."""
    from arena.cli.asking import offer, swaps_for

    swaps = [s for s in swaps_for(arena, [bot]) if s.competition.casefold() == ladder.casefold()]
    offer(arena, swaps, as_json)
    return bool(swaps)


def tell_of_ladder(arena: "Connection", bot: str, awaited: str, as_json: bool) -> None:
    """If the bot was waiting to join a ladder and no longer is, say how that went."""
    from arena.cli.output import remark
    from arena.enums import PLAYING

    if not awaited or (details := read_bot(arena, bot)).bot.ladder_to_join:
        return
    if any(entry.competition == awaited and entry.state in PLAYING for entry in details.entries):
        remark(f"It has joined {awaited}.")
    elif not offer_for_ladder(arena, bot, awaited, as_json):
        remark(f"It could not join {awaited}, and `arena logs {bot}` says why.")


def read_entries(arena: "Connection", bot: str) -> dict[str, Any]:
    from arena.proto_json import as_document
    from arena.v1.entries_pb2 import EntriesQuery

    return as_document(arena.call(arena.entries.GetEntries, EntriesQuery(bot=bot)))


def describe(found: dict[str, Any]) -> list[str]:
    """The lines that say what counts, with deadlines in this machine's time zone."""
    from datetime import datetime

    from arena.course.times import write_time

    lines = []
    for entry in found["tournaments"]:
        when = write_time(datetime.fromisoformat(entry["deadline"]))
        lines.append(f"{entry['tournament']} {'closes' if entry['open'] else 'closed'} on {when}.")
        lines += [f"  {note}" for note in entry["notes"]]
    return lines
