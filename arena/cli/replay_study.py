"""`arena replay show` and `stats`."""

from typing import Any

import typer

from arena.cli import options

app = typer.Typer()

_STYLE_ROWS = {
    "games": ("Games", "d"),
    "hands": ("Hands", "d"),
    "gin_rate": ("Goes gin", ".1%"),
    "knock_rate": ("Wins by a knock", ".1%"),
    "undercut_rate": ("Undercuts", ".1%"),
    "undercut_against_rate": ("Is undercut", ".1%"),
    "void_rate": ("Void", ".1%"),
    "points_per_hand": ("Points a hand", ".1f"),
    "points_against_per_hand": ("Points against", ".1f"),
    "turns_per_hand": ("Turns a hand", ".1f"),
    "ms_per_move": ("Mean move, ms", ".1f"),
    "longest_move_ms": ("Longest move, ms", "d"),
}
_BOTS_TO_A_TABLE = 5


@app.command()
def show(
    file: options.ReplayFile, game: options.GameInFile = None, as_json: options.AsJson = False
) -> None:
    """Print one game, move by move.

    The command also says how lucky each player was. It shows the file's first game unless you use
    --game.
    """
    from arena.analysis.luck import luck_by_hand
    from arena.cli import output
    from arena.replays.files import find_replay
    from arena.replays.text import narrate

    replay = find_replay(file, game)
    luck = luck_by_hand(replay)
    by_seat = [[round(value, 4) + 0.0, round(-value, 4) + 0.0] for value in (sum(luck), *luck)]
    document = {**replay, "luck": by_seat[0], "luck_by_hand": by_seat[1:]}
    output.report(document, as_json, "\n".join(narrate(replay, luck)))


@app.command()
def stats(file: options.ReplayFile, as_json: options.AsJson = False) -> None:
    """Summarise how each bot plays.

    For each bot in the file, this shows how often it goes gin, knocks and undercuts, and its
    points, turns and thinking time.
    """
    from dataclasses import asdict

    from arena.cli import output
    from arena.errors import NotFound
    from arena.replays.files import read_replays
    from arena.replays.stats import style_by_bot

    styles = style_by_bot(read_replays(file))
    if not styles:
        raise NotFound(f"{file} has no games that were played.")
    bots = [{"bot": name, **asdict(style)} for name, style in styles.items()]
    output.report({"games": sum(bot["games"] for bot in bots) // 2, "bots": bots}, as_json, _styles)


def _styles(document: dict[str, Any]) -> None:
    from arena.cli.output import plain, say, table

    for start in range(0, len(document["bots"]), _BOTS_TO_A_TABLE):
        bots = document["bots"][start : start + _BOTS_TO_A_TABLE]
        table(
            ["", *(f">{plain(bot['bot'])}" for bot in bots)],
            (
                [label, *("–" if bot[key] is None else format(bot[key], form) for bot in bots)]
                for key, (label, form) in _STYLE_ROWS.items()
            ),
        )
        say()
    say("Rates are shares of the bot's finished hands.")
