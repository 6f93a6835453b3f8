"""`arena admin`."""

from pathlib import Path
from typing import Annotated

import typer

from arena.cli import admin_members, announcements, options, rulings

app = typer.Typer(help="Members, rulings, announcements and backups.", no_args_is_help=True)
app.add_typer(admin_members.app, name="member")
app.add_typer(rulings.app)
app.add_typer(announcements.admin)

_File = Annotated[Path, typer.Argument(metavar="FILE")]


@app.command()
def policy(
    open_registration: Annotated[
        bool | None,
        typer.Option("--open-registration/--closed-registration", help="Anyone may join."),
    ] = None,
    members_only: Annotated[
        bool | None, typer.Option("--members-only/--public", help="Reading needs a token.")
    ] = None,
    team_size: Annotated[
        int | None, typer.Option(min=1, max=50, help="The most students in a team; 1 for none.")
    ] = None,
    as_json: options.AsJson = False,
    analyses_a_day: Annotated[
        int | None,
        typer.Option(min=0, max=1000, help="The games that a team may have analysed in 24 hours."),
    ] = None,
) -> None:
    """Show or change who may join and look, a team's size, and its quota of analyses."""
    from arena.cli import output
    from arena.client.connection import Connection
    from arena.proto_json import as_document
    from arena.v1.arena_pb2 import PolicyChange

    change = PolicyChange(
        open_registration=open_registration,
        members_only=members_only,
        team_size=team_size,
        analyses_a_day=analyses_a_day,
    )
    with Connection() as arena:
        now = arena.call(arena.admin.SetPolicy, change)
    sentence = (
        f"Registration is {'open' if now.open_registration else 'closed'}, and "
        f"{'only members' if now.members_only else 'anyone'} may look. "
        f"The team size is {now.team_size}, and a team's daily quota of analyses is "
        f"{now.analyses_a_day}."
    )
    output.report(as_document(now), as_json, sentence)


@app.command()
def rebuild(name: options.CompetitionName, as_json: options.AsJson = False) -> None:
    """Work a competition's ratings out again from its stored games."""
    from arena.cli import output
    from arena.client.connection import Connection
    from arena.proto_json import as_document
    from arena.v1.arena_pb2 import CompetitionName

    with Connection() as arena:
        done = arena.call(arena.admin.Rebuild, CompetitionName(name=name))
    outcome = "the standings are corrected" if done.changed else "the standings were right"
    output.report(as_document(done), as_json, f"Counted {done.games} games; {outcome}.")


@app.command()
def retry(as_json: options.AsJson = False) -> None:
    """Try parked matches again now."""
    from google.protobuf.empty_pb2 import Empty

    from arena.cli import output
    from arena.client.connection import Connection
    from arena.proto_json import as_document

    with Connection() as arena:
        done = arena.call(arena.admin.Retry, Empty())
    output.report(as_document(done), as_json, f"{done.matches} parked matches are queued again.")


@app.command()
def accept_loss(
    reason: options.Reason, public: options.Public = False, as_json: options.AsJson = False
) -> None:
    """Let play go on without the results that Redis has lost."""
    from arena.cli import output
    from arena.client.connection import Connection
    from arena.proto_json import as_document
    from arena.v1.arena_pb2 import Decision

    with Connection() as arena:
        ruling = arena.call(arena.admin.AcceptLoss, Decision(reason=reason, public=public))
    output.report(as_document(ruling), as_json, f"On the record: {ruling.detail}.")


@app.command()
def export_sources(
    name: options.CompetitionName,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A zip.")],
    as_json: options.AsJson = False,
) -> None:
    """Save the uploads that a competition plays, with each one's hash."""
    from arena.cli import output
    from arena.client.connection import Connection
    from arena.files import replacing
    from arena.v1.arena_pb2 import CompetitionName

    with Connection() as arena, replacing(out) as file:
        for chunk in arena.stream(arena.admin.ExportSources, CompetitionName(name=name)):
            file.write(chunk.data)
    output.report({"file": str(out)}, as_json, f"Wrote {out}; sources.csv in it lists the hashes.")


@app.command()
def backup(path: _File, as_json: options.AsJson = False) -> None:
    """Save everything to one file, while play goes on."""
    from google.protobuf.empty_pb2 import Empty

    from arena.cli import output
    from arena.client.connection import Connection
    from arena.files import replacing

    with Connection() as arena, replacing(path, private=True) as file:
        size = sum(file.write(chunk.data) for chunk in arena.stream(arena.admin.Backup, Empty()))
    sentence = f"Wrote {size:,} bytes to {path}. It holds uploads and keys: keep it private."
    output.report({"file": str(path), "bytes": size}, as_json, sentence)


@app.command()
def restore(path: _File, as_json: options.AsJson = False) -> None:
    """Load a backup into a new, empty arena."""
    from arena.cli import output
    from arena.client.connection import Connection
    from arena.errors import ArenaError
    from arena.proto_json import as_document
    from arena.v1.arena_pb2 import Chunk

    try:
        file = path.open("rb")
    except OSError as error:
        raise ArenaError(f"Cannot read {path}: {error.strerror}.") from None
    with file, Connection() as arena:
        done = arena.send(arena.admin.Restore, Chunk(), file)
    sentence = f"Restored, with {done.games} games. If the arena uses TLS, restart it now."
    output.report(as_document(done), as_json, sentence)
