"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from arena.competitions.pairing import GAMES_PER_MATCH
from arena.enums import Luck
from referee.limits import MOST_TABLES

BOT_HELP = (
    "A .py file, a folder or a zip that holds a bot, or the name of a sample bot such as simple. "
    "To set the bot's parameters, add them after a colon, as in `mine.py:depth=3,bold=true`."
)
_GAMES_HELP = "The number of games that each pair of bots plays."
MOST_GAMES = 1_000_000


def count(help: str, least: int = 1, most: int | None = None) -> Any:
    """An option that takes a whole number, as in `--games N`."""
    return Option(min=least, max=most, metavar="N", help=help)


AsJson = Annotated[
    bool, Option("--json", help="Print the result as one JSON document, for a program to read.")
]
BotArgument = Annotated[str, Argument(metavar="BOT", help=BOT_HELP)]
ReplayFile = Annotated[
    Path,
    Argument(
        metavar="FILE", help="A file of recorded games, whose name ends in .jsonl or .jsonl.gz."
    ),
]
GameInFile = Annotated[
    str | None,
    Option(
        "--game",
        metavar="GAME",
        help="Use only this game. Give its id, or its place in the file, counting from 1.",
    ),
]
Losses = Annotated[
    str | None,
    Option("--losses", metavar="BOT_NAME", help="Use only the games that this bot lost."),
]
Limit = Annotated[int | None, count("Stop after this many games.")]
Games = Annotated[int, count(_GAMES_HELP, most=MOST_GAMES)]
HostedGames = Annotated[int, count(_GAMES_HELP, most=GAMES_PER_MATCH)]
Tables = Annotated[int, count("The most games to play at the same time.", most=MOST_TABLES)]
RulesSource = Annotated[
    str,
    Option(
        "--rules",
        metavar="PRESET|FILE",
        help="The rules to play under: standard, classic, oklahoma, hollywood, or a TOML file "
        "of your own rules.",
    ),
]
RuleChanges = Annotated[
    list[str] | None,
    Option(
        "--rule",
        metavar="NAME=VALUE",
        help="Change one rule, as in `--rule target=50`. Repeat the option to change several.",
    ),
]
MoveTime = Annotated[
    float,
    Option(
        "--move-time",
        min=0,
        max=60,
        metavar="SECONDS",
        help="The time that a bot may spend on each decision without using its bank.",
    ),
]
Bank = Annotated[
    float,
    Option(
        "--bank",
        min=0.1,
        max=3600,
        metavar="SECONDS",
        help="The extra time that a bot has for each game, for decisions that take longer "
        "than --move-time. A bot that uses it up loses the game.",
    ),
]
Seed = Annotated[
    str | None,
    Option(
        "--seed",
        metavar="TEXT",
        help="Any text, which decides the deals. Use the same seed again to repeat a run.",
    ),
]
SAVE_TO = Option(
    metavar="FILE", help="Save the games in this file. If its name ends in .gz, it is compressed."
)
SaveTo = Annotated[Path | None, SAVE_TO]
CompetitionName = Annotated[
    str, Argument(metavar="NAME", help="The name of the tournament or ladder.")
]
BotName = Annotated[str, Argument(metavar="BOT_NAME", help="The bot's name in the arena.")]
VersionNumber = Annotated[
    int,
    Argument(
        metavar="VERSION",
        min=1,
        max=10**9,
        help="The version's number, which `arena bots NAME` lists.",
    ),
]
Reason = Annotated[
    str,
    Option(
        "--reason",
        metavar="TEXT",
        help="Your reason, which goes on the record. Only the staff and those whom it is "
        "about can read it, unless you add --public.",
    ),
]
Public = Annotated[bool, Option("--public", help="Show the ruling and its reason to every member.")]
Section = Annotated[
    str, Option("--section", metavar="NAME", help="Take only the students of this section.")
]
CsvFile = Annotated[
    Path | None, Option("--csv", metavar="FILE", help="Also save the standings in this CSV file.")
]
More = Annotated[
    bool,
    Option("--more", help="Also show the games won and lost, the ratings and any tie-breaks."),
]
LuckSetting = Annotated[
    Luck,
    Option(
        "--luck",
        help="Choose show to list each bot's score with the luck of the cards taken out, or "
        "rank to rank the bots by that score too.",
    ),
]
UploadsOnly = Annotated[
    bool,
    Option(
        "--uploads-only",
        help="Admit no remote bots, which are bots that run on their owners' machines.",
    ),
]
AllowRemote = Annotated[
    bool,
    Option(
        "--allow-remote",
        help="Let remote bots play, although the tournament is graded or hidden. The arena never "
        "sees their programs, and their owners see their games.",
    ),
]
OnePerMember = Annotated[
    bool,
    Option(
        "--one-per-member",
        help="Allow each team only one bot. A student who is in no team is a team of one.",
    ),
]
