"""`arena rules`, `profile` and `my-data`, and the admin's commands for the same things."""

from pathlib import Path
from typing import Annotated

import typer
from google.protobuf.empty_pb2 import Empty

from arena.cli import options, output
from arena.client.connection import Connection
from arena.errors import ArenaError
from arena.files import read_text, replacing
from arena.presenters import membership
from arena.presenters.text import first_few
from arena.v1.arena_pb2 import Name
from arena.v1.sign_ups_pb2 import Approval, ArenaRules, ProfileChange, RulesChange

admin = typer.Typer()
member = typer.Typer()

_WHO = "The person's name, their id in your class list, or their email address."
_OfMember = Annotated[
    str, typer.Option("--member", metavar="NAME", help="Do it for this member. It is for admins.")
]


def rules(
    accept: Annotated[
        bool, typer.Option("--accept", help="Accept the rules. The time is recorded.")
    ] = False,
    as_json: options.AsJson = False,
) -> None:
    """These are what the organiser asks of those who take part, and not the rules of the game."""
    with Connection() as arena:
        found = arena.call(arena.membership.GetRules, Empty())
        if accept:
            own = arena.call(arena.membership.AcceptRules, ArenaRules(version=found.version))
            return output.report(own, as_json, membership.acceptance(own))
    return output.report(found, as_json, found.text or "This arena has no rules to accept.")


def profile(
    display_name: Annotated[
        str | None,
        typer.Option(metavar="NAME", help='The name to show in standings, or "" for none.'),
    ] = None,
    affiliation: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help='A university or a company, or "" for none.'),
    ] = None,
    of: _OfMember = "",
    as_json: options.AsJson = False,
) -> None:
    """Anyone who can see the standings sees both."""
    change = ProfileChange(member=of, display_name=display_name, affiliation=affiliation)
    with Connection() as arena:
        now = arena.call(arena.membership.SetProfile, change)
    output.report(now, as_json, membership.profile(now))


def my_data(
    out: Annotated[Path, typer.Option(metavar="FILE", help="The zip file to write.")] = Path(
        "arena-data.zip"
    ),
    of: _OfMember = "",
    as_json: options.AsJson = False,
) -> None:
    """The zip holds your records in data.json, and the files and logs of your team's bots."""
    with Connection() as arena, replacing(out, private=True) as file:
        for chunk in arena.stream(arena.membership.ExportPersonalData, Name(name=of)):
            file.write(chunk.data)
    output.report({"file": str(out)}, as_json, f"Wrote {out}. The records are in its data.json.")


@admin.command()
def post_rules(
    path: Annotated[
        Path,
        typer.Argument(
            metavar="FILE", help="The rules, in Markdown. An empty file withdraws the rules."
        ),
    ],
    correction: Annotated[
        bool,
        typer.Option("--correction", help="Do not ask those who have accepted to accept again."),
    ] = False,
    as_json: options.AsJson = False,
) -> None:
    """Post the rules that members must accept.

    A member who has not accepted them cannot hand in or enter a bot. Bots that are entered play on.
    """
    with Connection() as arena:
        change = RulesChange(text=read_text(path), correction=correction)
        posted = arena.call(arena.membership.PostRules, change)
    sentence = f"Version {posted.version} of the rules is in force."
    output.report(posted, as_json, sentence if posted.version else "The arena has no rules.")


@member.command()
def waiting(as_json: options.AsJson = False) -> None:
    """List those who have signed up, and are waiting for approval."""
    with Connection() as arena:
        found = [m for m in arena.call(arena.admin.ListMembers, Empty()).members if m.waiting]
    shown = [membership.waiting(found)] if found else "No one is waiting for approval."
    output.report({"members": found}, as_json, shown)


@member.command()
def approve(
    names: Annotated[list[str], typer.Argument(metavar="NAME...", help=_WHO)],
    as_json: options.AsJson = False,
) -> None:
    """Let in people who are waiting for approval.

    To decline someone, erase them.
    """
    with Connection() as arena:
        done = arena.call(arena.membership.Approve, Approval(members=names))
    approved = first_few([each.name for each in done.members], 10)
    output.report(done, as_json, f"{approved} can now sign in.")


@member.command()
def erase(
    name: Annotated[str, typer.Argument(metavar="NAME", help=_WHO)],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Erase a person for good.

    This deletes their name, details, accounts and grades, and the files and logs of any bots that
    are theirs alone. Their games remain, under their bots' names. It cannot be undone.
    """
    if not (yes or output.agrees(f"Erase {name} for good? This cannot be undone.", as_json)):
        raise ArenaError("Nothing was erased. It cannot be undone, so to go ahead, add --yes.")
    with Connection() as arena:
        done = arena.call(arena.membership.Erase, Name(name=name))
    output.report(done, as_json, membership.erased(done))
