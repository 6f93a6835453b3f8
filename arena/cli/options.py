"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from arena.enums import Luck

BOT_HELP = "A sample bot, a .py file, a folder or a zip. Add :name=value,… to set parameters."
MOST_GAMES = 1_000_000

AsJson = Annotated[bool, Option("--json", help="Print one JSON document.")]
BotArgument = Annotated[str, Argument(metavar="BOT", help=BOT_HELP)]
ReplayFile = Annotated[Path, Argument(metavar="FILE", help="Replays, as .jsonl or .jsonl.gz.")]
GameInFile = Annotated[
    str | None, Option("--game", help="A game's id, or its place in the file (from 1).")
]
Losses = Annotated[
    str | None, Option("--losses", metavar="BOT_NAME", help="Only the games that this bot lost.")
]
Games = Annotated[int, Option("--games", min=1, max=MOST_GAMES, help="Games for each pair.")]
RulesSource = Annotated[
    str,
    Option(
        "--rules",
        metavar="PRESET|FILE",
        help="standard, classic, oklahoma, hollywood, or a TOML file of house rules.",
    ),
]
RuleChanges = Annotated[
    list[str] | None, Option("--rule", metavar="NAME=VALUE", help="Change one rule: target=50.")
]
MoveTime = Annotated[
    float, Option("--move-time", min=0, max=60, help="Free seconds for each decision.")
]
Bank = Annotated[
    float, Option("--bank", min=0.1, max=3600, help="Seconds for each game, on top of those.")
]
Seed = Annotated[str | None, Option("--seed", help="The same seed gives the same games.")]
SaveTo = Annotated[
    Path | None, Option("--out", metavar="FILE", help="Write the replays here; .gz compresses.")
]
CompetitionName = Annotated[str, Argument(metavar="NAME")]
BotName = Annotated[str, Argument(metavar="BOT_NAME")]
Reason = Annotated[
    str, Option("--reason", help="For the record. Only staff and the team concerned may read it.")
]
Public = Annotated[bool, Option("--public", help="Let everyone read the reason.")]
CsvFile = Annotated[
    Path | None, Option("--csv", metavar="FILE", help="Also write the standings here.")
]
LuckSetting = Annotated[
    Luck,
    Option(
        "--luck",
        help="Show each bot's score with the luck of the cards taken out, or also rank by it.",
    ),
]
UploadsOnly = Annotated[bool, Option("--uploads-only", help="No remote bots.")]
OnePerMember = Annotated[bool, Option("--one-per-member", help="One bot for each member.")]
