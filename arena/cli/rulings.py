"""The commands that make, list and undo rulings."""

from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli import options

if TYPE_CHECKING:
    from arena.v1.things_pb2 import Ruling

app = typer.Typer()
admin = typer.Typer()


@app.command()
@admin.command()
def rulings(
    competition: Annotated[
        str,
        typer.Option(metavar="NAME", help="List only the rulings on this tournament or ladder."),
    ] = "",
    as_json: options.AsJson = False,
) -> None:
    """List the decisions that have changed competitions.

    These rulings include extensions, withdrawals and disqualifications. A student sees those on
    a whole competition, and those on their own team.
    """
    from arena.cli import output
    from arena.cli.ruling_text import show_record
    from arena.client.connection import Connection
    from arena.proto_json import as_document
    from arena.v1.arena_pb2 import CompetitionName

    with Connection() as arena:
        found = arena.call(arena.review.ListRulings, CompetitionName(name=competition))
    show = show_record if found.rulings else "There is no ruling on the record."
    output.report(as_document(found), as_json, show)


@admin.command()
def void(
    match: Annotated[
        int,
        typer.Argument(
            min=1,
            max=2**31,
            metavar="MATCH",
            help="The match's id, which is the part of a game's id before the dash.",
        ),
    ],
    reason: options.Reason,
    public: options.Public = False,
    as_json: options.AsJson = False,
) -> None:
    """Strike a match from the results.

    Its games leave the standings and the downloads. `arena admin undo` brings them back.
    """
    from arena.client.connection import Connection
    from arena.v1.arena_pb2 import Decision

    with Connection() as arena:
        ruling = arena.call(arena.admin.Void, Decision(match=match, reason=reason, public=public))
    _report(ruling, as_json)


@admin.command()
def disqualify(
    bot: options.BotName,
    reason: options.Reason,
    competition: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="Disqualify the bot from this competition only. This works even if the "
            "competition has ended.",
        ),
    ] = "",
    team: Annotated[
        bool,
        typer.Option(
            "--team",
            help="Also disqualify the team's other bots, and stop its members from entering new "
            "ones.",
        ),
    ] = False,
    public: options.Public = False,
    as_json: options.AsJson = False,
) -> None:
    """Ban a bot, and strike its games.

    Its games stop counting in every competition that has not ended. `arena admin undo` takes the
    ruling back.
    """
    from arena.client.connection import Connection
    from arena.v1.arena_pb2 import CompetitionName, Decision

    place = CompetitionName(name=competition)
    decision = Decision(bot=bot, competition=place, reason=reason, public=public, team=team)
    with Connection() as arena:
        ruling = arena.call(arena.admin.Disqualify, decision)
    _report(ruling, as_json)


@admin.command()
def undo(
    ruling_id: Annotated[
        str, typer.Argument(metavar="ID", help="The ruling's id, which `arena rulings` lists.")
    ],
    reason: options.Reason = "",
    public: options.Public = False,
    as_json: options.AsJson = False,
) -> None:
    """Take back a ruling, and restore what it changed."""
    from arena.client.connection import Connection
    from arena.v1.review_pb2 import Undoing

    with Connection() as arena:
        ruling = arena.call(arena.review.Undo, Undoing(id=ruling_id, reason=reason, public=public))
    _report(ruling, as_json)


def _report(ruling: "Ruling", as_json: bool) -> None:
    from arena.cli import output
    from arena.cli.ruling_text import show_made
    from arena.proto_json import as_document

    output.report(as_document(ruling), as_json, show_made)
