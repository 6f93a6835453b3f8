"""`arena login`, `logout` and `token`."""

from contextlib import suppress
from dataclasses import replace
from typing import Annotated

import typer
from google.protobuf.empty_pb2 import Empty

from arena.address import ONE_DEVICE, SINGLE_USE, Address
from arena.cli import options, output
from arena.client import device
from arena.client.connection import Connection
from arena.client.login import invite_text, login_file, save_login, saved_login
from arena.errors import ArenaError
from arena.presenters import quotas, sign_in
from arena.presenters.people import invitation
from arena.v1.arena_pb2 import Name, Text, TokenChange

tokens = typer.Typer(no_args_is_help=True)

_OfBot = Annotated[
    str, typer.Option("--bot", metavar="NAME", help="Change the token of this remote bot.")
]
_OfMember = Annotated[
    str,
    typer.Option(
        "--member", metavar="NAME", help="Change the token of this member. This is for the staff."
    ),
]


def login(
    invite: Annotated[
        str,
        typer.Argument(
            metavar="[INVITE]",
            help="The invite that the organiser sent you, a file that holds it, or an arena's "
            "address. If you leave it out, you are asked to paste it.",
        ),
    ] = "",
    token: Annotated[
        str,
        typer.Option(
            metavar="TOKEN", help="Your secret token, if you gave an address and not an invite."
        ),
    ] = "",
    register: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="Become a member with this name. The arena must have open registration.",
        ),
    ] = "",
    accept_rules: Annotated[
        bool,
        typer.Option(
            "--accept-rules",
            help="With --register, accept the arena's rules, which are on its Sign up page.",
        ),
    ] = False,
    browser: Annotated[
        bool | None,
        typer.Option(
            "--browser/--spectator",
            help="With only an address, confirm a code in a browser, or be a spectator. The "
            "default is the code, unless the arena is public and its members use only invites.",
        ),
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """This machine remembers the arena and who you are there, so later commands need neither.

    If you have no invite, give the arena's address. You then get a code to confirm in a browser.
    """
    invite = invite_text(invite or typer.prompt("Paste your invite", err=True))
    if "/welcome#" in invite:
        raise ArenaError(
            "That is a sign-in link. Open it in a browser, and the page will give you the "
            "`arena login` command to run."
        )
    if invite.strip().lower().startswith(("http://", "https://")):
        raise ArenaError(
            "That is the address of a web site. Sign in there with a browser, and its Start page "
            "will give you the `arena login` command to run."
        )
    address = Address.parse(invite)
    address = replace(address, token=token.strip() or address.token)
    if register or address.token.startswith(SINGLE_USE):
        with Connection(replace(address, token="")) as arena:
            if register:
                asked = Name(name=register, accepts_rules=accept_rules)
                credential = arena.call(arena.public.Register, asked)
            else:
                credential = arena.call(arena.public.UseInvite, Text(text=address.token))
        address = replace(address, token=credential.token)
        output.remark(f"Keep your new invite, which also signs you in to the site: {address}")
        if credential.waiting:
            save_login(address)
            sentence = "You have signed up. Commands will work once an organiser has approved you."
            return output.report({"waiting": True}, as_json, sentence)
    elif not address.token and browser is not False:
        address = replace(address, token=device.token_by_code(address, not browser, output.remark))
    with Connection(address) as arena:
        description = arena.call(arena.public.Describe, Empty())
    if (old := _device_login()) and old.target == address.target and old.token != address.token:
        _end(old)
    save_login(address)
    who = description.member.name or description.bot or "a spectator"
    return output.report(description, as_json, f"Logged in to {address.target} as {who}.")


def logout() -> None:
    """An invite stays valid, so you can log in with it again. A token that came by a code ends."""
    if old := _device_login():
        _end(old)
    login_file().unlink(missing_ok=True)


def _device_login() -> Address | None:
    with suppress(ArenaError):  # it is damaged
        if (saved := saved_login()) and saved.token.startswith(ONE_DEVICE):
            return saved
    return None


def _end(old: Address) -> None:
    try:
        device.end_token(old)
    except ArenaError as error:
        output.remark(f"{error} This device's token still works, so end it on your account page.")


@tokens.command()
def create(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="What to call the token, such as github.")
    ],
    as_json: options.AsJson = False,
) -> None:
    """Make a token that can only upload for your team.

    It is for a job that hands in when you push. It ends when you change team or replace your own
    token.
    """
    with Connection() as arena:
        made = arena.call(arena.uploads.CreateUploadToken, Name(name=name))
    sentence = f"Give your job this as ARENA_URL. It is shown only this once.\n  {made.invite}"
    output.report(made, as_json, sentence)


@tokens.command("list")
def list_tokens(as_json: options.AsJson = False) -> None:
    """List your team's upload tokens."""
    with Connection() as arena:
        found = arena.call(arena.uploads.ListUploadTokens, Empty())
    shown = [quotas.tokens(found.tokens)] if found.tokens else "Your team has no upload tokens."
    output.report(found, as_json, shown)


@tokens.command()
def devices(as_json: options.AsJson = False) -> None:
    """List the computers that you have logged in by a code."""
    with Connection() as arena:
        found = arena.call(arena.sign_in.ListDevices, Empty())
    shown = [sign_in.devices(found.devices)] if found.devices else "No device has its own token."
    output.report(found, as_json, shown)


@tokens.command()
def rotate(bot: _OfBot = "", member: _OfMember = "", as_json: options.AsJson = False) -> None:
    """Replace a token with a new one.

    Do this if a token or an invite has leaked. The old one stops working, and anything that is
    connected with it is disconnected. Without an option, your own token is replaced. For another
    member you get an invite that works once, and the change goes on the record.
    """
    _change(bot, member, False, as_json)


@tokens.command()
def revoke(
    bot: _OfBot = "",
    member: _OfMember = "",
    upload: Annotated[
        str, typer.Option(metavar="NAME", help="Cancel this upload token of your team's.")
    ] = "",
    of_device: Annotated[
        str, typer.Option("--device", metavar="NAME", help="Log this computer of yours out.")
    ] = "",
    as_json: options.AsJson = False,
) -> None:
    """Cancel a token without giving a new one.

    Anything that is connected with the token is disconnected. If it is a member's, the bots of that
    member's team lose their tokens too.
    """
    if sum(map(bool, (upload, of_device, bot or member))) != 1:
        raise typer.BadParameter(
            "Say whose token to revoke, with --bot NAME, --member NAME, --device NAME or "
            "--upload NAME."
        )
    if of_device:
        with Connection() as arena:
            kept = arena.call(arena.sign_in.EndDevice, Name(name=of_device))
        return output.report(kept, as_json, f"{of_device} has been logged out.")
    if not upload:
        return _change(bot, member, True, as_json)
    with Connection() as arena:
        left = arena.call(arena.uploads.RevokeUploadToken, Name(name=upload))
    return output.report(left, as_json, f"The upload token {upload} no longer works.")


def _change(bot: str, member: str, revoking: bool, as_json: bool) -> None:
    with Connection() as arena:
        change = TokenChange(bot=bot, member=member, revoke=revoking)
        credential = arena.call(arena.public.ChangeToken, change)
    new = credential.invite or credential.token
    sentence = f"{credential.name} now has {new}" if new else f"{credential.name} now has no token."
    if credential.sign_in_link:
        sentence = invitation(credential)
    try:
        if not bot and credential.token and arena.address == saved_login():
            save_login(replace(arena.address, token=credential.token))
    finally:  # the old token has gone, and the new one cannot be shown again
        output.report(credential, as_json, sentence)
