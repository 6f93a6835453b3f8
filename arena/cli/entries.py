"""`arena entries` and `promote`, and the offers to make a bot its team's entry."""

from collections.abc import Collection, Iterable
from typing import Annotated

import typer

from arena.cli import options, output
from arena.cli.output import remark
from arena.client.connection import Connection
from arena.enums import PLAYING, Kind
from arena.errors import ArenaError
from arena.presenters.entries import in_a_terminal, present_entry, question
from arena.proto_json import as_document
from arena.v1.arena_pb2 import BotDetails, CompetitionName, Entrance, Name
from arena.v1.entries_pb2 import EntriesQuery, Swap, TeamEntries
from arena.v1.things_pb2 import Player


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
    """For each tournament, this names the version that will play for your team, and the deadline
    for changing it.
    """
    with Connection() as arena:
        found = read_entries(arena, bot)
    none = "No tournament takes entries from you. `arena tournament list` shows them all."
    output.report(found, as_json, list(in_a_terminal(found)) or none)


def promote(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The bot's name in the arena.")],
    number: options.VersionNumber,
    as_json: options.AsJson = False,
) -> None:
    """A promotion counts from the moment that you make it, so promote before a tournament's
    deadline.
    """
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
        document = as_document(version) | {"version": number, "tournaments": found.tournaments[:]}
        output.report(document, as_json, [*lines, *in_a_terminal(found)])
        tell_of_ladder(arena, version.bot, awaited_ladder, as_json)


def read_bot(arena: Connection, name: str) -> BotDetails:
    return arena.call(arena.public.GetBot, Name(name=name))


def offer_for_tournaments(arena: Connection, bot: str, as_json: bool) -> None:
    """Ask whether the bot should be its team's entry, wherever another one is."""
    offer(arena, [swap for swap in swaps_for(arena, [bot]) if swap.kind == "tournament"], as_json)


def offer_for_ladder(arena: Connection, bot: str, ladder: str, as_json: bool) -> bool:
    """The same for one ladder. Returns whether another bot had the team's place there."""
    swaps = [s for s in swaps_for(arena, [bot]) if s.competition.casefold() == ladder.casefold()]
    offer(arena, swaps, as_json)
    return bool(swaps)


def tell_of_ladder(arena: Connection, bot: str, awaited: str, as_json: bool) -> None:
    """If the bot was waiting to join a ladder and no longer is, say how that went."""
    if not awaited or (details := read_bot(arena, bot)).bot.ladder_to_join:
        return
    if any(entry.competition == awaited and entry.state in PLAYING for entry in details.entries):
        remark(f"It has joined {awaited}.")
    elif not offer_for_ladder(arena, bot, awaited, as_json):
        remark(f"It could not join {awaited}, and `arena logs {bot}` says why.")


def read_entries(arena: Connection, bot: str) -> TeamEntries:
    return arena.call(arena.entries.GetEntries, EntriesQuery(bot=bot))


def swaps_for(arena: Connection, bots: Collection[str]) -> list[Swap]:
    """Where one of these bots, which are one team's, could become its team's entry."""
    found = read_entries(arena, min(bots)).swaps if bots else []
    return [swap for swap in found if swap.bot in bots]


def offer(arena: Connection, swaps: Iterable[Swap], as_json: bool) -> None:
    """Ask about each in turn, until one has been accepted for its competition."""
    settled = set()
    for swap in swaps:
        if swap.competition not in settled and _is_wanted(swap, as_json):
            place = CompetitionName(name=swap.competition, kind=swap.kind)
            try:
                arena.call(arena.public.Join, Entrance(competition=place, bot=swap.bot))
            except ArenaError as error:  # the deadline may have passed meanwhile
                output.remark(str(error))
            settled.add(swap.competition)


def _is_wanted(swap: Swap, as_json: bool) -> bool:
    if swap.kind == Kind.TOURNAMENT:
        return output.agrees(question(swap), as_json)
    if swap.works and output.agrees(question(swap), as_json):
        output.remark(f"{swap.bot} joins {swap.competition}.")
        return True
    command = f"arena ladder join {swap.competition} {swap.bot}"
    output.remark(f"{present_entry(swap)} To enter {swap.bot} instead, run `{command}`.")
    return False
