"""`arena admin sign-in`."""

from pathlib import Path
from typing import Annotated

import typer
from google.protobuf.empty_pb2 import Empty

from arena.cli import options, output
from arena.client.connection import Connection
from arena.files import read_text
from arena.presenters import sign_in as present
from arena.v1.arena_pb2 import Name
from arena.v1.sign_in_pb2 import NewProvider, Provider

app = typer.Typer(no_args_is_help=True, help="Let members sign in through OpenID Connect.")

_Name = Annotated[
    str, typer.Argument(metavar="NAME", help="A short name for the provider, such as uni.")
]


@app.command()
def add(
    name: _Name,
    issuer: Annotated[
        str,
        typer.Option(
            metavar="URL", help="The provider's address. It needs HTTPS, unless it is on loopback."
        ),
    ],
    client_id: Annotated[
        str, typer.Option(metavar="ID", help="The id that the provider gave the arena.")
    ],
    client_secret_file: Annotated[
        Path, typer.Option(metavar="FILE", help="A file that holds only the client's secret.")
    ],
    label: Annotated[
        str, typer.Option(metavar="TEXT", help="What the sign-in page calls it, if not its name.")
    ] = "",
    claim: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="A claim that holds a roster id or an address on the roster, and that people "
            "cannot change. Without it, only a verified email address links an account.",
        ),
    ] = "",
    scope: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Also ask for this scope. You may repeat the option."),
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Add a provider, or change one.

    First register the arena with the provider. Its redirect URI is the site's address, followed by
    /sign-in/NAME/callback. To change the secret or an option, add the provider again.
    """
    secret = read_text(client_secret_file)
    provider = Provider(
        name=name, label=label, issuer=issuer, client_id=client_id, claim=claim, scopes=scope
    )
    with Connection() as arena:
        asked = NewProvider(provider=provider, client_secret=secret)
        added = arena.call(arena.sign_in.AddProvider, asked)
    sentence = f"The sign-in page now offers {added.label}, which must allow this redirect URI:"
    output.report(added, as_json, f"{sentence}\n  {added.redirect_uri}")


@app.command("list")
def list_providers(as_json: options.AsJson = False) -> None:
    """List the providers."""
    with Connection() as arena:
        found = arena.call(arena.sign_in.ListProviders, Empty())
    rows = found.providers
    output.report(found, as_json, [present.providers(rows)] if rows else "There is no provider.")


@app.command()
def remove(name: _Name, as_json: options.AsJson = False) -> None:
    """Remove a provider.

    Its accounts are unlinked, and their browsers are signed out. Members and their devices stay.
    """
    with Connection() as arena:
        left = arena.call(arena.sign_in.RemoveProvider, Name(name=name))
    output.report(left, as_json, f"The provider {name} has been removed.")


@app.command()
def unlink(
    member: Annotated[
        str, typer.Argument(metavar="MEMBER", help="The member's name, id or email address.")
    ],
    as_json: options.AsJson = False,
) -> None:
    """Unlink a member's accounts.

    Do this if an account is lost, or is the wrong person's. The member's invite, their devices
    and the tokens of their team's remote bots stop working too, and it goes on the record.
    Assistants may do this for students.
    """
    with Connection() as arena:
        changed = arena.call(arena.sign_in.UnlinkAccounts, Name(name=member))
    output.report(changed, as_json, f"The accounts of {changed.name} have been unlinked.")
