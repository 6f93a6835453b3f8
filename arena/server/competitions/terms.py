"""A competition's terms: the fields that an organiser chooses, with their defaults and limits.

They are fields of the `Competition` message, which the command and the form fill in, the store
keeps and the planners read. So a new one needs only its name here, and any check.
"""

from arena.analysis.luck import MODEL_VERSION
from arena.competitions import schemes, swiss
from arena.competitions.pairing import GAMES_PER_MATCH
from arena.enums import Kind, Luck, TournamentFormat
from arena.errors import ArenaError, OverLimit
from arena.server.access.names import checked_line, checked_name, quoted
from arena.server.scheduling.formats import DEFAULT_FORMATS, FORMATS, format_of
from arena.v1.things_pb2 import Competition
from referee import wire
from referee.clock import Clock
from referee.gin.rules import BadRules, Rules

LONGEST_TITLE = 100
TOURNAMENT_GAMES = 100
WALKOVER_SECONDS = 600.0
LADDER_GAMES = 20
GROWN_GAMES = 200  # in a ladder's match between quick bots, unless the organiser chose a number
MOST_LADDER_GAMES = 1_000
PACE = 1_800  # games an hour

_OF_BOTH = (
    *("name", "format", "rules", "clock", "games", "luck"),
    *("uploads_only", "allow_remote", "one_per_member"),
)
# The arena sets every other field, whatever a request says.
TERMS = {
    Kind.TOURNAMENT: (
        *_OF_BOTH,
        *("title", "deadline", "hidden", "against", "swiss_rounds", "walkover_seconds"),
        *("graded", "scheme", "pass_against", "pass_mark"),
    ),
    Kind.LADDER: (*_OF_BOTH, "pace", "closes_at"),
}


def checked(asked: Competition, kind: Kind, points: str = "") -> Competition:
    """The terms that were asked for, with defaults for the others. It reads no store.

    `points` is as in `--points`.
    """
    if asked.hidden and kind != Kind.TOURNAMENT:
        raise ArenaError("Only a tournament's results can be hidden.")
    given = {field.name: value for field, value in asked.ListFields() if field.name in TERMS[kind]}
    terms = Competition(kind=kind, **given)
    _complete_either(terms, kind)
    if kind == Kind.LADDER:
        _complete_ladder(terms)
    else:
        terms.graded |= bool(points)
        _check_format(terms)
        _complete_tournament(terms, points)
    return terms


def _complete_either(terms: Competition, kind: Kind) -> None:
    checked_name(terms.name, kind)
    try:
        rules = wire.decode_rules(terms.rules) if terms.HasField("rules") else Rules()
    except BadRules as error:
        raise ArenaError(str(error)) from None
    terms.rules.CopyFrom(wire.encode_rules(rules))
    clock = wire.decode_clock(terms.clock) if terms.HasField("clock") else Clock()
    if not (0 <= clock.move_time <= 60 and 0 < clock.bank <= 3600):
        raise ArenaError(
            "The move time must be from 0 to 60 seconds, and the bank must be above 0 and at "
            "most 3600 seconds."
        )
    terms.clock.CopyFrom(wire.encode_clock(clock))
    if terms.games > GAMES_PER_MATCH:
        raise OverLimit(f"A match has at most {GAMES_PER_MATCH} games.")
    if terms.uploads_only and terms.allow_remote:
        raise ArenaError(f"A {kind} cannot both take only uploads and allow remote bots.")
    terms.format = terms.format or DEFAULT_FORMATS[kind]
    formats = [name for name, known in FORMATS.items() if known.kind == kind]
    if terms.format not in formats:
        raise ArenaError(
            f"A {kind}'s format is {' or '.join(formats)}, not {quoted(terms.format)}."
        )
    terms.luck = terms.luck or Luck.OFF
    if terms.luck not in list(Luck):
        raise ArenaError(f"The setting for luck is off, show or rank, not {quoted(terms.luck)}.")
    terms.luck_model = "" if terms.luck == Luck.OFF else MODEL_VERSION


def _complete_ladder(terms: Competition) -> None:
    if not terms.games:
        terms.games, terms.most_games = LADDER_GAMES, GROWN_GAMES
    if terms.games > MOST_LADDER_GAMES:
        raise ArenaError(f"A ladder's matches have at most {MOST_LADDER_GAMES} games.")
    terms.pace = terms.pace or PACE


def _check_format(terms: Competition) -> None:
    """Refuse the terms that make no sense in this format of tournament."""
    is_swiss = terms.format == TournamentFormat.SWISS
    if terms.swiss_rounds and not is_swiss:
        raise ArenaError("Only a Swiss tournament has a number of rounds to choose.")
    if terms.swiss_rounds > swiss.MOST_ROUNDS:
        raise ArenaError(f"A Swiss tournament has at most {swiss.MOST_ROUNDS} rounds.")
    if not format_of(terms).in_rounds:
        return
    called = "a Swiss tournament" if is_swiss else "a knockout"
    if terms.against:
        raise ArenaError(
            f"In {called} the entrants meet each other, so it cannot have fixed opponents. Use a "
            "round robin for that."
        )
    if terms.luck == Luck.RANK:
        raise ArenaError(
            f"In {called} a match goes to the bot that wins more games, so it cannot be ranked by "
            "luck-adjusted scores. It can show them. To rank by them, use a round robin."
        )
    has_marks = terms.HasField("scheme") or terms.pass_against or terms.HasField("pass_mark")
    if terms.graded or has_marks:
        raise ArenaError(
            f"In {called} each bot meets different opponents, so it cannot be graded or have a "
            "pass mark. Grade a round robin, with fixed opponents if the class is large."
        )


def _complete_tournament(terms: Competition, points: str) -> None:
    terms.title = checked_line(terms.title, "A title", LONGEST_TITLE)
    terms.games = terms.games or TOURNAMENT_GAMES
    terms.walkover_seconds = terms.walkover_seconds or WALKOVER_SECONDS
    if not 0 < terms.walkover_seconds < 1e8:
        raise ArenaError("The wait before a walkover must be a positive number of seconds.")
    schemes.give_scheme(terms)
    if points:
        terms.scheme.CopyFrom(schemes.with_points(terms.scheme, points))
    schemes.check(terms.scheme)
    schemes.follow_scheme(terms)
