"""`arena admin worker`."""

from typing import Annotated

import typer
from google.protobuf.empty_pb2 import Empty

from arena.address import Address
from arena.cli import options, output
from arena.client.connection import Connection
from arena.presenters.workers import invited_workers
from arena.v1.arena_pb2 import Name

app = typer.Typer(no_args_is_help=True, help="Let other machines play the arena's matches.")

_Name = Annotated[
    str, typer.Argument(metavar="NAME", help="A short name for the machine, such as lab-3.")
]


@app.command()
def invite(name: _Name, as_json: options.AsJson = False) -> None:
    """Make an invite with which another machine can play matches.

    That machine needs Docker and the same version of gin-arena. It is sent the bots that it plays,
    and nothing about members, grades or keys.
    """
    with Connection() as arena:
        made = arena.call(arena.workers.InviteWorker, Name(name=name))
    lines = [
        f"Run this on {made.name}. It is shown only once, and whoever has it can read the bots.",
        f"  arena host worker --invite {made.invite}",
    ]
    if Address.parse(made.invite).is_loopback:
        lines.append(
            "Only this machine can use that address. To reach the arena from another, start it "
            "with --host 0.0.0.0 and its --public-address, and make a new invite."
        )
    output.report({"name": made.name, "invite": made.invite}, as_json, "\n".join(lines))


@app.command("list")
def list_workers(as_json: options.AsJson = False) -> None:
    """List the machines that have invites."""
    with Connection() as arena:
        found = arena.call(arena.workers.ListWorkers, Empty())
    rows = found.workers
    output.report(found, as_json, [invited_workers(rows)] if rows else "No worker has an invite.")


@app.command()
def revoke(name: _Name, as_json: options.AsJson = False) -> None:
    """End a machine's invite.

    Its worker stops at once, and its open games are dealt afresh on another machine. The games that
    it has finished still count, unless you void them with `arena admin void --worker NAME`.
    """
    with Connection() as arena:
        gone = arena.call(arena.workers.RevokeWorker, Name(name=name))
    output.report(gone, as_json, f"The invite of {gone.name} has been revoked.")
