"""Standings and cross tables, drawn from the same document that --json prints."""

from arena.cli.output import Document, say, table

_WIDEST_CROSS_TABLE = 10


def show_results(document: Document) -> None:
    rows = document["standings"]
    if not rows:
        say("No bot has entered yet.")
        return
    table(
        [">#", "Bot", ">Won", ">Lost", ">Drawn", ">Forfeits", ">Win %", ">Rating", ">95% interval"],
        (
            [
                f"{row['rank']}{'≈' if row['too_close_to_next'] else ' '}",
                row["bot"] + (f" v{row['version']}" if row["version"] > 1 else ""),
                row["wins"],
                row["losses"],
                row["draws"],
                row["forfeits"],
                _share(row),
                f"{row['rating']:.0f}",
                f"{row['low']:.0f} to {row['high']:.0f}",
            ]
            for row in rows
        ),
    )
    if any(row["too_close_to_next"] for row in rows):
        say("≈ too close to the next bot to call")
    bots = [row["bot"] for row in rows]
    opponents = document.get("competition", {}).get("against") or bots
    if len({*bots, *opponents}) > 2 and len(opponents) <= _WIDEST_CROSS_TABLE:
        say()
        _show_cross_table(bots, opponents, document["pairs"])


def _show_cross_table(bots: list[str], opponents: list[str], pairs: list[Document]) -> None:
    cells = {(p["bot"], p["opponent"]): f"{p['wins']}–{p['losses']}" for p in pairs}
    table(
        ["Won–lost", *(f">{other}" for other in opponents)],
        ([bot, *(cells.get((bot, other), "·") for other in opponents)] for bot in bots),
    )


def _share(row: Document) -> str:
    return f"{100 * (row['wins'] + row['draws'] / 2) / row['games']:.1f}" if row["games"] else "–"
