"""`arena serve`, `host` and `demo`."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli import options
from arena.enums import PartKind

if TYPE_CHECKING:
    from arena.server.hosting.supervisor import RunningArena

app = typer.Typer()


@app.command()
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
    """Run a whole arena on this machine.

    This starts Redis, the API with the web site, a referee, a scheduler and a worker, and restarts
    any of them that stops. Press Ctrl-C to stop them all.
    """
    flags = {name: value for name, value in locals().items() if name != "as_json"}
    from arena.cli import output
    from arena.server.hosting.settings import read_settings

    settings = read_settings(**flags)
    _needs_posix()
    from arena.server.hosting.supervisor import running_arena

    with suppress(KeyboardInterrupt), running_arena(settings) as running:
        invite_file = settings.data / "admin.invite"
        output.report(
            _addresses(running) | {"admin_token_file": str(settings.data / "admin.token")},
            as_json,
            f"The arena is up at {running.admin.target}, and its site at {running.web_url}\n"
            f"To manage it, in another terminal: arena login {invite_file}\n"
            "Ctrl-C stops it.",
        )
        running.watch(output.remark)


@app.command()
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
    supervised: Annotated[bool, typer.Option("--supervised", hidden=True)] = False,
) -> None:
    """Run one part of an arena by itself.

    Use this to spread an arena over several machines or containers. The part reads its settings
    from environment variables whose names begin with ARENA_.
    """
    from arena.errors import ArenaError
    from arena.server.hosting.part import open_store, part_prefix, run_part
    from arena.server.hosting.settings import read_settings

    if not check:
        _needs_posix()
        return run_part(part, read_settings(), supervised)
    parts = open_store(read_settings()).live.parts()
    if not any(live.part.id.startswith(part_prefix(part)) for live in parts):
        raise ArenaError(f"No {part} is running on this machine.")
    return None


@app.command()
def demo(
    out: options.SaveTo = None,
    games: options.Games = 40,
    stay: Annotated[
        bool,
        typer.Option(
            "--stay",
            help="Keep the arena running until you press Ctrl-C, so that you can look at its web "
            "site.",
        ),
    ] = False,
    web_port: Annotated[
        int,
        typer.Option(
            metavar="PORT", help="The port of the web site. With 0, any free port is used."
        ),
    ] = 0,
    as_json: options.AsJson = False,
) -> None:
    """Watch a temporary arena play a tournament.

    This starts an arena, enters four sample bots, plays a tournament, and downloads and verifies
    its games. The arena is deleted afterwards.
    """
    _needs_posix()
    from arena.cli import competition, output
    from arena.cli.competition_text import show_competition
    from arena.client.following import download
    from arena.competitions.house_bots import DEFAULT_FIELD
    from arena.replays.files import as_line, writing
    from arena.replays.verify import verify
    from arena.server.hosting.demo import demo_arena
    from arena.v1.arena_pb2 import Creation, GameFilter
    from arena.v1.things_pb2 import Competition

    output.remark("Starting Redis, a referee, the API, a scheduler and a worker…")
    with suppress(KeyboardInterrupt), demo_arena(web_port) as (running, admin):
        names = ", ".join(DEFAULT_FIELD)
        output.remark(f"Submitted {names} as remote bots, each in its own process.")
        tournament = Competition(name="demo", kind="tournament", games=games)
        admin.call(admin.admin.Create, Creation(competition=tournament))
        document = competition.wait_for(admin, "demo", quietly=True)
        file, verified = out or running.settings.data / "demo.jsonl", 0
        with writing(file) as write, output.progress("Verifying", document["games"]) as update:
            for replay in download(admin, GameFilter()):
                verify(replay)
                write(as_line(replay))
                verified += 1
                update(advance=1)
        document |= {"verified": verified} | (_addresses(running) if stay else {})
        output.report(document, as_json, show_competition)
        kept = f"They are in {out}." if out else "--out FILE would have kept them."
        output.remark(f"Downloaded and verified {verified} replays. {kept}")
        if stay:
            output.remark(f"See {running.web_url} and sign in with {running.admin.token}")
            running.watch(output.remark)


def _addresses(running: "RunningArena") -> dict[str, object]:
    from dataclasses import replace

    return {"url": str(replace(running.admin, token="")), "web": running.web_url}


def _needs_posix() -> None:
    import os

    from arena.errors import ArenaError

    if os.name != "posix":
        raise ArenaError(
            "Hosting an arena needs Linux or macOS. On Windows, run it in WSL "
            "or with Docker Compose. The manual's page hosting.md explains how, and "
            "`arena --help` says where the manual is."
        )
