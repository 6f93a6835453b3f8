"""`arena demo`."""

from contextlib import suppress
from typing import Annotated

import typer

from arena.cli import competition, options, output
from arena.cli.hosting import addresses, needs_posix
from arena.client.following import download
from arena.competitions.house_bots import DEFAULT_FIELD
from arena.replays.files import writing
from arena.replays.verify import verify
from arena.v1.arena_pb2 import Creation, GameFilter
from arena.v1.things_pb2 import Competition


def demo(
    out: options.SaveTo = None,
    games: options.HostedGames = 40,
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
    """This starts an arena, enters four sample bots, plays a tournament, and downloads and verifies
    its games. The arena is deleted afterwards.
    """
    needs_posix()
    from arena.server.hosting.demo import demo_arena  # noqa: PLC0415 (POSIX only)

    output.remark("Starting Redis, a referee, the API, a scheduler and a worker…")
    with suppress(KeyboardInterrupt), demo_arena(web_port) as (running, admin):
        names = ", ".join(DEFAULT_FIELD)
        output.remark(f"Submitted {names} as remote bots, each in its own process.")
        tournament = Competition(name="demo", kind="tournament", games=games)
        admin.call(admin.admin.Create, Creation(competition=tournament))
        results = competition.wait_for(admin, "demo", quietly=True)
        file, verified = out or running.settings.data / "demo.jsonl", 0
        with writing(file) as write, output.progress("Verifying", results.games) as update:
            for replay in download(admin, GameFilter()):
                verify(replay)
                write(replay)
                verified += 1
                update(advance=1)
        more = addresses(running.admin, running.web_url) if stay else {}
        competition.show(results, as_json, True, verified=verified, **more)
        kept = f"They are in {out}." if out else "--out FILE would have kept them."
        output.remark(f"Downloaded and verified {verified} replays. {kept}")
        if stay:
            output.remark(f"See {running.web_url} and sign in with {running.admin.token}")
            running.watch(output.remark)
