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
        Path | None, typer.Option(metavar="DIR", help="Where all is kept. [default: arena-data]")
    ] = None,
    host: Annotated[str | None, typer.Option(help="0.0.0.0 lets others in, with TLS.")] = None,
    port: Annotated[int | None, typer.Option(help="The API's; 0 for any. [default: 50051]")] = None,
    referee_port: Annotated[int | None, typer.Option(help="[default: the API's + 1]")] = None,
    web_port: Annotated[int | None, typer.Option(help="[default: 8080]")] = None,
    public_address: Annotated[
        str | None, typer.Option(metavar="HOST[:PORT]", help="The address in invites.")
    ] = None,
    tls: Annotated[bool, typer.Option("--tls", help="Use TLS on loopback too.")] = False,
    tls_certificate: Annotated[Path | None, typer.Option(help="Your own, as PEM.")] = None,
    tls_key: Annotated[Path | None, typer.Option(help="Its key.")] = None,
    insecure: Annotated[
        bool, typer.Option("--insecure", help="No TLS, even beyond loopback.")
    ] = False,
    trust_uploads: Annotated[
        bool, typer.Option("--trust-uploads", help="Run uploads with no sandbox.")
    ] = False,
    accept_missing_limits: Annotated[
        bool, typer.Option("--accept-missing-limits", help="Even if Docker cannot apply them all.")
    ] = False,
    runtimes: Annotated[Path | None, typer.Option(help="A TOML table of more runtimes.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Run a whole arena on this machine, until Ctrl-C."""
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
    part: Annotated[PartKind, typer.Argument(help="Settings come from the environment.")],
    check: Annotated[
        bool, typer.Option("--check", help="Only fail unless one is running on this machine.")
    ] = False,
    supervised: Annotated[bool, typer.Option("--supervised", hidden=True)] = False,
) -> None:
    """Run one part of an arena alone."""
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
    stay: Annotated[bool, typer.Option("--stay", help="Stay up to show the web site.")] = False,
    web_port: Annotated[int, typer.Option(help="0 for any free port.")] = 0,
    as_json: options.AsJson = False,
) -> None:
    """Show the whole path on a throw-away arena."""
    _needs_posix()
    from arena.cli import competition, output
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
        output.report(document, as_json, competition.show)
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
            "Hosting needs Linux or macOS; on Windows, use WSL or deploy/compose.yaml."
        )
