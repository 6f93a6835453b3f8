"""Standings and cross tables, drawn from the same document that --json prints."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

from arena.competitions import luck_text, round_text, tie_breaks
from arena.competitions.rating_text import ONE_SIDED, interval_text, rating_text
from arena.enums import TournamentFormat
from arena.terminal import Grid, Part

Document = dict[str, Any]

_WIDEST_CROSS_TABLE = 10


def results_text(document: Document) -> Iterator[Part]:
    rows = document["standings"]
    if not rows:
        yield "No bot has entered yet."
        return
    deciding = tie_breaks.deciding(row.get("tie_break", "") for row in rows)
    competition = document.get("competition", {})
    style, is_adjusted = competition.get("format"), bool(competition.get("luck_model"))
    columns = [tie_breaks.MATCH_POINTS] * (style == TournamentFormat.SWISS) + deciding
    has_teams = any(row["team"] for row in rows)
    yield Grid(
        [">#", "Bot", *["Team"] * has_teams, ">Won", ">Lost", ">Drawn", ">Forfeits", ">Win %"]
        + [*[">Adjusted"] * is_adjusted, ">Rating", ">95% interval"]
        + [f">{tie_break.heading}" for tie_break in columns],
        [
            [
                f"{row['rank']}{'≈' if row['too_close_to_next'] else ' '}",
                row["bot"] + (f" v{row['version']}" if row["version"] > 1 else ""),
                *[row["team"] or "house"] * has_teams,
                row["wins"],
                row["losses"],
                row["draws"],
                row["forfeits"],
                *(_share(row, key) for key in ["share", *["adjusted_share"] * is_adjusted]),
                rating_text(SimpleNamespace(**row)),
                interval_text(SimpleNamespace(**row)),
                *(tie_break.shown(row[tie_break.key]) for tie_break in columns),
            ]
            for row in rows
        ],
        tight=bool(columns or has_teams or is_adjusted),
    )
    if ranked_by := round_text.RANKED_BY.get(style):
        yield ranked_by
    if is_adjusted:
        missing = document["luck_model_missing"]
        yield luck_text.explanation(competition["luck"], competition["kind"], missing)
    if deciding:
        yield tie_breaks.explanation(deciding)
    if any(row["too_close_to_next"] for row in rows):
        yield "≈ too close to the next bot to call"
    if any(row["has_low"] != row["has_high"] for row in rows):
        yield ONE_SIDED
    bots = [row["bot"] for row in rows]
    opponents = competition.get("against") or bots
    if not ranked_by and len({*bots, *opponents}) > 2 and len(opponents) <= _WIDEST_CROSS_TABLE:
        yield ""
        yield _cross_table(bots, opponents, document["pairs"])


def _cross_table(bots: list[str], opponents: list[str], pairs: list[Document]) -> Grid:
    cells = {(p["bot"], p["opponent"]): f"{p['wins']}–{p['losses']}" for p in pairs}
    return Grid(
        ["Won–lost", *(f">{other}" for other in opponents)],
        [[bot, *(cells.get((bot, other), "·") for other in opponents)] for bot in bots],
    )


def _share(row: Document, key: str) -> str:
    return f"{100 * row[key]:.1f}" if row["games"] else "–"
