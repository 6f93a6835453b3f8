"""`arena challenge` and `arena challenges`."""

import re
from typing import Annotated

import typer
from google.protobuf.empty_pb2 import Empty

from arena.cli import options, output
from arena.client.connection import Connection
from arena.client.following import follow_challenge
from arena.competitions.practice import GAMES_PER_CHALLENGE
from arena.errors import ArenaError
from arena.presenters.challenges import in_a_terminal, listed
from arena.v1.entries_pb2 import Challenge, ChallengeId, NewChallenge
from arena.v1.things_pb2 import Player

Wait = Annotated[
    bool,
    typer.Option("--wait", help="Wait until the challenge has been played, and show its result."),
]


def challenge(
    mine: Annotated[
        str,
        typer.Argument(
            metavar="MINE[@VERSION]",
            help="The name of your bot. To use a draft or an earlier version, add its number, as "
            "in mybot@2.",
        ),
    ],
    theirs: Annotated[
        str,
        typer.Argument(
            metavar="THEIRS",
            help="The opponent's name. It may be a house bot such as simple, a classmate's bot or "
            "one of your own.",
        ),
    ],
    games: Annotated[
        int, options.count("The number of games to play.", most=GAMES_PER_CHALLENGE)
    ] = 20,
    rules_of: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="Use the rules and time limits of this tournament or ladder, and not the "
            "standard ones.",
        ),
    ] = "",
    wait: Wait = False,
    as_json: options.AsJson = False,
) -> None:
    """A challenge changes no rating and no standings, so it is a safe way to try a new version."""
    asked = NewChallenge(bot=read_player(mine), opponent=read_player(theirs), games=games)
    asked.rules_of = rules_of
    with Connection() as arena:
        _report(arena, arena.call(arena.entries.CreateChallenge, asked), wait, as_json)


def challenges(
    number: Annotated[
        int | None,
        typer.Argument(
            metavar="ID", min=1, max=10**9, help="Show only the challenge with this id."
        ),
    ] = None,
    wait: Wait = False,
    cancel: Annotated[
        bool, typer.Option("--cancel", help="Cancel the challenge whose id you gave.")
    ] = False,
    as_json: options.AsJson = False,
) -> None:
    if number is None and (wait or cancel):
        raise ArenaError(
            "Say which challenge you mean by giving its id, as in `arena challenges 17 --wait`. "
            "`arena challenges` lists the ids."
        )
    with Connection() as arena:
        if number is None:
            found = arena.call(arena.entries.ListChallenges, Empty())
            none = "There is no challenge yet. To make one: arena challenge MINE THEIRS"
            output.report(found, as_json, listed(found.challenges) if found.challenges else none)
        else:
            call = arena.entries.CancelChallenge if cancel else arena.entries.GetChallenge
            _report(arena, arena.call(call, ChallengeId(id=number)), wait and not cancel, as_json)


def read_player(text: str) -> Player:
    name, at, version = text.partition("@")
    if at and not re.fullmatch("[vV]?[1-9][0-9]{0,8}", version):
        raise ArenaError(
            f"The @ must be followed by a version's number, as in {name[:40]}@2. "
            "`arena bots NAME` lists a bot's versions."
        )
    return Player(name=name, version=int(version.lstrip("vV") or 0))


def follow(arena: Connection, found: Challenge) -> Challenge:
    """Until it has ended."""
    told = {"", "about to start"}
    with output.progress(f"Challenge {found.id}", found.games) as update:
        for latest in follow_challenge(arena, found.id):
            found = latest
            update(completed=found.played)
            if found.waiting not in told:
                output.remark(f"Waiting: {found.waiting}.")
                told.add(found.waiting)
    return found


def _report(arena: Connection, found: Challenge, wait: bool, as_json: bool) -> None:
    if wait:
        found = follow(arena, found)
    output.report(found, as_json, in_a_terminal(found))
    if wait and found.state == "cancelled":
        raise ArenaError(f"Challenge {found.id} was cancelled before all its games were played.")
