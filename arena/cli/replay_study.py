"""`arena replay show`, `stats` and `rerun`."""

import typer

from arena.cli import options

app = typer.Typer()


@app.command()
def show(
    file: options.ReplayFile, game: options.GameInFile = None, as_json: options.AsJson = False
) -> None:
    """Tell one game move by move; by default the first."""
    from arena.cli import output
    from arena.replays.files import find_replay
    from arena.replays.text import narrate

    replay = find_replay(file, game)
    output.report(dict(replay), as_json, "\n".join(narrate(replay)))
