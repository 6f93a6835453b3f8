"""`arena replay verify`, `standings` and `stats`, which start without numpy."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from typing import Annotated

import typer

from arena import workbench
from arena.cli import options, output
from arena.enums import Luck
from arena.errors import ArenaError, NotFound
from arena.presenters.text import counted
from arena.replays.files import read_replays
from arena.replays.stats import Style, style_by_bot
from arena.replays.verify import verify_file
from arena.terminal import Grid, Part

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


def verify(file: options.ReplayFile, as_json: options.AsJson = False) -> None:
    """Each game is dealt and played again on this machine, without contacting an arena. The first
    thing that does not match its record is reported.
    """
    games, checked, unchecked, problem = 0, 0, 0, None
    with output.progress("Verifying", None) as update:
        try:
            for replay in verify_file(file):
                if replay.get("adjustment") is not None:
                    from arena.analysis.adjustments import check_adjustment  # noqa: PLC0415 (numpy)

                    holds = check_adjustment(replay)
                    checked, unchecked = checked + holds, unchecked + (not holds)
                games += 1
                update(advance=1)
        except ArenaError as error:
            problem = error
    if as_json or not problem:
        document = {"verified": not problem, "games": games, "problem": problem and str(problem)}
        document |= {"adjustments_checked": checked, "adjustments_unchecked": unchecked}
        lines = [f"{counted(games, 'game')} verified: deals, moves and scores hold."]
        if checked:
            lines.append(f"So does the luck that is stated for {checked} of them.")
        if unchecked:
            lines.append(
                f"The luck of {unchecked} of them was not checked, because it is from a model that "
                "this release does not have. Check it with the release that the arena was running."
            )
        output.report(document, as_json, "\n".join(lines))
    if problem:
        raise problem


def standings(
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE", help="Replay files, or a pattern such as shards/*.jsonl.gz."
        ),
    ],
    luck: Annotated[
        Luck | None,
        typer.Option(
            help="Choose show to list each bot's score with the luck of the cards taken out, or "
            "rank to rank the bots by that score too. By default it is as in the games' own runs."
        ),
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """The result is what one run of all those games would have given. The games of one comparison
    give its verdict, unless you use --luck. A game that is there twice counts once.
    """
    output.run_and_report(partial(workbench.load, files, luck=luck), as_json)


def stats(file: options.ReplayFile, as_json: options.AsJson = False) -> None:
    """For each bot in the file, this shows how often it goes gin, knocks and undercuts, and its
    points, turns and thinking time.
    """
    styles = style_by_bot(read_replays(file))
    if not styles:
        raise NotFound(f"{file} has no games that were played.")
    bots = [{"bot": name, **asdict(style)} for name, style in styles.items()]
    games = sum(style.games for style in styles.values()) // 2
    output.report({"games": games, "bots": bots}, as_json, _styles(styles))


def _styles(styles: dict[str, Style]) -> Iterator[Part]:
    for start in range(0, len(styles), _BOTS_TO_A_TABLE):
        bots = list(styles)[start : start + _BOTS_TO_A_TABLE]
        rows = [
            [label, *("–" if figure is None else format(figure, form) for figure in figures)]
            for key, (label, form) in _STYLE_ROWS.items()
            for figures in [[getattr(styles[bot], key) for bot in bots]]
        ]
        yield from (Grid(["", *(f">{bot}" for bot in bots)], rows), "")
    yield "Rates are shares of the bot's finished hands."
