"""The commands that make, list and undo rulings."""

from typing import Annotated

import typer

from arena.cli import options, output
from arena.cli.commands import COMMANDS
from arena.cli.output import remark
from arena.client.connection import Connection
from arena.presenters.rulings import in_one_line, just_made
from arena.v1.arena_pb2 import CompetitionName, Decision
from arena.v1.review_pb2 import PointsRuling, TeamRuling, Undoing
from arena.v1.things_pb2 import Ruling

admin = typer.Typer()

_Student = Annotated[str, typer.Option(metavar="NAME|ID|EMAIL", help="The student.")]
_PersonalReason = Annotated[
    str,
    typer.Option(metavar="TEXT", help="Your reason. Only the staff and that student can read it."),
]


def rulings(
    competition: Annotated[
        str,
        typer.Option(metavar="NAME", help="List only the rulings on this tournament or ladder."),
    ] = "",
    as_json: options.AsJson = False,
) -> None:
    """These rulings include extensions, withdrawals and disqualifications. A student sees those on
    a whole competition, and those on their own team.
    """
    with Connection() as arena:
        found = arena.call(arena.review.ListRulings, CompetitionName(name=competition))
    lines = list(map(in_one_line, found.rulings))
    output.report(found, as_json, lines or "There is no ruling on the record.")


admin.command(help=COMMANDS["rulings"].help(rulings))(rulings)


@admin.command()
def void(
    reason: options.Reason,
    match: Annotated[
        int | None,
        typer.Argument(
            min=1,
            max=2**31,
            metavar="[MATCH]",
            help="The match's id, which is the part of a game's id before the dash.",
        ),
    ] = None,
    worker: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="In place of one match, void every match in which this worker played a game. "
            "Tournaments play those matches again.",
        ),
    ] = "",
    competition: Annotated[
        str,
        typer.Option(metavar="NAME", help="Void the worker's matches in this competition only."),
    ] = "",
    public: options.Public = False,
    as_json: options.AsJson = False,
) -> None:
    """Strike a match or a worker's matches.

    The games leave the standings and the downloads. `arena admin undo` brings them back.
    """
    place = CompetitionName(name=competition)
    decision = Decision(worker=worker, competition=place, reason=reason, public=public)
    decision.match = match or 0
    with Connection() as arena:
        ruling = arena.call(arena.admin.Void, decision)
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
    with Connection() as arena:
        ruling = arena.call(arena.review.Undo, Undoing(id=ruling_id, reason=reason, public=public))
    _report(ruling, as_json)


def override(
    name: options.CompetitionName,
    member: _Student,
    points: Annotated[float, typer.Option(metavar="N", help="The points that the student gets.")],
    reason: _PersonalReason,
    as_json: options.AsJson = False,
) -> None:
    """Set one student's points in a graded tournament.

    They take the place of the marks and of any late penalty, and the student's teammates keep
    theirs. `arena admin undo` takes the ruling back.
    """
    asked = PointsRuling(tournament=name, member=member, points=points, reason=reason)
    with Connection() as arena:
        ruling = arena.call(arena.review.OverrideGrade, asked)
    _report(ruling, as_json)


def set_team(
    name: options.CompetitionName,
    member: _Student,
    team: Annotated[
        str,
        typer.Option(
            "--team",
            metavar="TEAM",
            help="The team's name at the deadline, or a student who was in it. To grade the "
            "student alone, give their own name.",
        ),
    ],
    reason: _PersonalReason,
    as_json: options.AsJson = False,
) -> None:
    """Correct which team a student counts with.

    Use it once a tournament has begun, for a partner who had not joined by the deadline. They get
    that team's grade, and nothing is played again. For later tournaments, they must still join the
    team. `arena admin undo` takes the ruling back.
    """
    asked = TeamRuling(tournament=name, member=member, team=team, reason=reason)
    with Connection() as arena:
        ruling = arena.call(arena.review.SetTeam, asked)
    _report(ruling, as_json)


def _report(ruling: Ruling, as_json: bool) -> None:
    undoing = [] if ruling.undoes else [f"To take it back: arena admin undo {ruling.id}"]
    output.report(ruling, as_json, [*just_made(ruling), *undoing])
    if ruling.by_shared_account and not as_json:
        remark(
            "The record names only the shared admin account. To rule in your own name, log in with "
            "an invite from `arena admin member add YOUR_NAME --admin`."
        )
