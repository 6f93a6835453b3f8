"""What `arena play --human` checks and says. The game itself is in `workbench/human`."""

import threading
import webbrowser

import typer

from arena.cli.output import remark, say
from arena.errors import ArenaError

_ONLY_FOR_BOTS = {
    "games": "Choose Play again on the page for each further game.",
    "tables": "You play one game at a time.",
    "referees": "You play one game at a time.",
    "debug": "Play the game first, and then run `arena replay rerun FILE BOT --debug` on it.",
}


def check_arguments(context: typer.Context, bots: list[str]) -> None:
    if len(bots) > 1:
        raise ArenaError(f"With --human, name just one bot, as in: arena play {bots[0]} --human")
    for name, advice in _ONLY_FOR_BOTS.items():
        if (source := context.get_parameter_source(name)) and source.name == "COMMANDLINE":
            raise ArenaError(f"--{name} does not go with --human. {advice}")


def invite(address: str, open_browser: bool, as_json: bool) -> None:
    tell = remark if as_json else say
    tell(f"Your table is at {address}")
    tell("Open that address if no browser does. Ctrl-C saves the game and stops.")
    if open_browser:  # in a thread, since some browsers keep the call until they are closed
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
