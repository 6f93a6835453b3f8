"""`arena replay`: the commands that read, check and fetch replay files."""

import typer

from arena.cli import options, replay_study, replay_view

app = typer.Typer(help="Download, read and check replays.", no_args_is_help=True)
app.add_typer(replay_study.app)
app.add_typer(replay_view.app)


@app.command()
def verify(file: options.ReplayFile, as_json: options.AsJson = False) -> None:
    """Deal and score every game again, offline, and name the first thing that is wrong."""
    from arena.cli import output
    from arena.errors import ArenaError
    from arena.replays.verify import verify_file

    games, problem = 0, None
    with output.progress("Verifying", None) as update:
        try:
            for _ in verify_file(file):
                games += 1
                update(advance=1)
        except ArenaError as error:
            problem = error
    if as_json or not problem:
        document = {"verified": not problem, "games": games, "problem": problem and str(problem)}
        output.report(document, as_json, f"{games} games verified: deals, moves and scores hold.")
    if problem:
        raise problem
