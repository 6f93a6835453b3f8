"""Questions that need a person's answer. With no one there to give it, the answer is no."""

import sys
from collections.abc import Collection, Iterable

import typer

from arena.cli import output
from arena.client.connection import Connection
from arena.enums import Kind
from arena.errors import ArenaError
from arena.v1.arena_pb2 import CompetitionName, Entrance
from arena.v1.entries_pb2 import EntriesQuery, Swap


def agrees(question: str, as_json: bool) -> bool:
    if as_json or not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    try:
        return typer.confirm(output.plain(question), err=True)
    except typer.Abort:
        output.remark("")
        return False


def swaps_for(arena: Connection, bots: Collection[str]) -> list[Swap]:
    """Where one of these bots, which are one team's, could become its team's entry."""
    found = arena.call(arena.entries.GetEntries, EntriesQuery(bot=min(bots))).swaps if bots else []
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
    state = f"Your team has one entry in {swap.competition}, which is {swap.instead_of}."
    if swap.kind == Kind.TOURNAMENT:
        condition = "" if swap.works else ", as soon as it is able to play"
        return agrees(f"{state} Should {swap.bot} take its place{condition}?", as_json)
    if swap.works and agrees(f"{state} Should {swap.bot} take its place?", as_json):
        output.remark(f"{swap.bot} joins {swap.competition}.")
        return True
    command = f"arena ladder join {swap.competition} {swap.bot}"
    output.remark(f"{state} To enter {swap.bot} instead, run `{command}`.")
    return False
