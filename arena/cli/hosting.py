"""`arena serve` and `host`."""

import os
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from arena.address import Address
from arena.cli import options, output
from arena.client.login import invite_text
from arena.enums import PartKind
from arena.errors import ArenaError
from arena.server.hosting.part import open_store, part_prefix, run_part
from arena.server.hosting.settings import read_settings

_INVITE_VARIABLE = "ARENA_WORKER_INVITE"


def serve(
    data: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="The folder in which the arena keeps everything. By default it is arena-data.",
        ),
    ] = None,
    host: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS",
            help="The address to listen on. By default only this machine can connect. Use 0.0.0.0 "
            "to let other machines in, which also turns on encryption with TLS.",
        ),
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(
            metavar="PORT",
            help="The port of the API, which commands connect to. By default it is 50051, and 0 "
            "picks any free port.",
        ),
    ] = None,
    referee_port: Annotated[
        int | None,
        typer.Option(
            metavar="PORT",
            help="The port on which bots play their games. By default it is one more than the "
            "API's port.",
        ),
    ] = None,
    web_port: Annotated[
        int | None,
        typer.Option(metavar="PORT", help="The port of the web site. By default it is 8080."),
    ] = None,
    public_address: Annotated[
        str | None,
        typer.Option(
            metavar="HOST[:PORT]",
            help="The address at which other people reach this machine. It is written into their "
            "invites.",
        ),
    ] = None,
    tls: Annotated[
        bool,
        typer.Option(
            "--tls", help="Encrypt connections with TLS even if only this machine can connect."
        ),
    ] = False,
    tls_certificate: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Use the TLS certificate in this PEM file. Without one, the arena makes its own.",
        ),
    ] = None,
    tls_key: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="The PEM file that holds that certificate's private key."
        ),
    ] = None,
    insecure: Annotated[
        bool,
        typer.Option(
            "--insecure",
            help="Do not encrypt connections, even from other machines. Anyone on the network "
            "could then read members' tokens.",
        ),
    ] = False,
    trust_uploads: Annotated[
        bool,
        typer.Option(
            "--trust-uploads",
            help="Run uploaded bots without Docker's sandbox. An upload can then do anything that "
            "you can do on this machine.",
        ),
    ] = False,
    accept_missing_limits: Annotated[
        bool,
        typer.Option(
            "--accept-missing-limits",
            help="Run uploaded bots even if Docker cannot apply all of the sandbox's limits on "
            "this machine.",
        ),
    ] = False,
    runtimes: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="A TOML file that adds runtimes, which are the languages and Docker images that "
            "uploads can use.",
        ),
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """This starts Redis, the API with the web site, a referee, a scheduler and a worker, and
    restarts any of them that stops. Press Ctrl-C to stop them all.
    """
    flags = {name: value for name, value in locals().items() if name != "as_json"}
    settings = read_settings(**flags)
    needs_posix()
    from arena.server.hosting.supervisor import running_arena  # noqa: PLC0415 (POSIX only)

    with suppress(KeyboardInterrupt), running_arena(settings) as running:
        invite_file = settings.data / "admin.invite"
        output.report(
            addresses(running.admin, running.web_url)
            | {"admin_token_file": str(settings.data / "admin.token")},
            as_json,
            f"The arena is up at {running.admin.target}, and its site at {running.web_url}\n"
            f"To manage it, in another terminal: arena login {invite_file}\n"
            "Ctrl-C stops it.",
        )
        running.watch(output.remark)


def host(
    part: Annotated[PartKind, typer.Argument(help="The part to run.")],
    check: Annotated[
        bool,
        typer.Option(
            "--check",
            help="Start nothing, and exit with an error unless such a part is running on this "
            "machine.",
        ),
    ] = False,
    invite: Annotated[
        str,
        typer.Option(
            metavar="INVITE",
            envvar=_INVITE_VARIABLE,
            help="Join an arena as a worker, with an invite from `arena admin worker invite`, or "
            "a file that holds it.",
        ),
    ] = "",
    supervised: Annotated[bool, typer.Option("--supervised", hidden=True)] = False,
) -> None:
    """Use this to spread an arena over several machines or containers. The part reads its settings
    from environment variables whose names begin with ARENA_.
    """
    if invite:
        if part != PartKind.WORKER or check:
            raise ArenaError("An invite is only for `arena host worker`, without --check.")
        return _join(invite)
    if not check:
        needs_posix()
        return run_part(part, read_settings(), supervised)
    parts = open_store(read_settings()).live.parts()
    if not any(live.part.id.startswith(part_prefix(part)) for live in parts):
        raise ArenaError(f"No {part} is running on this machine.")
    return None


def _join(invite: str) -> None:
    needs_posix()
    address = Address.parse(invite_text(invite))
    if address.token and any(address.token in word for word in sys.argv):
        # Every user of a lab's machine can read a command line, but not an environment.
        command = [sys.executable, "-P", "-m", "arena", "host", PartKind.WORKER]
        os.execve(sys.executable, command, os.environ | {_INVITE_VARIABLE: str(address)})
    os.environ.pop(_INVITE_VARIABLE, None)  # the bots' processes do not need it
    from arena.server.hosting.invited_worker import run_invited_worker  # noqa: PLC0415 (it is slow)

    run_invited_worker(address, read_settings())


def addresses(admin: Address, web_url: str) -> dict[str, object]:
    return {"url": str(replace(admin, token="")), "web": web_url}


def needs_posix() -> None:
    if os.name != "posix":
        raise ArenaError(
            "Hosting an arena needs Linux or macOS. On Windows, run it in WSL "
            "or with Docker Compose. The manual's page hosting.md explains how, and "
            "`arena --help` says where the manual is."
        )
