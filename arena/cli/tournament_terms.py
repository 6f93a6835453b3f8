"""`arena tournament create` and `edit`. They are one function, so they have the same options."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from arena.cli import competition, options, output
from arena.cli.deadlines import typed_deadline
from arena.client.connection import Connection
from arena.competitions.swiss import MOST_ROUNDS
from arena.course.scheme_file import read_scheme
from arena.course.times import HOW_TO_WRITE
from arena.enums import Kind, Luck, TournamentFormat
from arena.errors import ArenaError
from arena.local.rules_file import read_rules
from arena.presenters import terms
from arena.v1.arena_pb2 import CompetitionName, Creation, TermsChange
from arena.v1.things_pb2 import Competition
from referee.clock import Clock
from referee.wire import decode_rules, encode_clock, encode_rules

CREATE = """Create a tournament, or an assignment.

It begins at once, unless you give it a deadline.
"""
EDIT = """Change a tournament.

Only what you give is changed. Until the tournament begins, anything can change. After that, only
its title, its brief and its points can, and the grades follow without any game being played again.
"""
_SWITCHES = "one_per_member", "uploads_only", "allow_remote", "graded", "hidden"
# By option, the field that it sets.
_FIELDS = {
    **{name: name for name in (*_SWITCHES, "title", "games", "deadline", "against", "luck")},
    **{name: name for name in ("scheme", "pass_against", "pass_mark")},
    **dict.fromkeys(("bots", "everyone", "from_ladder", "from_tournament"), "bots"),
    **dict.fromkeys(("rules", "rule"), "rules"),
    "style": "format",
    "rounds": "swiss_rounds",
    "move_time": "clock.move_time",
    "bank": "clock.bank",
    "walkover_after": "walkover_seconds",
}

Wait = Annotated[
    bool,
    typer.Option(
        "--wait", help="Wait until the tournament has ended, and then show the standings."
    ),
]


class Edit(TyperCommand):
    """Its options have no defaults, and each switch can be turned off, as with `--no-hidden`."""

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        for option in self.params:
            option.show_default = False  # type: ignore[attr-defined]
            if option.name in _SWITCHES:
                option.secondary_opts = [option.opts[0].replace("--", "--no-")]


def set_terms(
    context: typer.Context,
    name: options.CompetitionName,
    bots: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="BOT_NAME",
            help="The bots that play. A tournament that names none takes every eligible bot.",
        ),
    ] = None,
    title: Annotated[
        str,
        typer.Option(
            metavar="TEXT",
            help="A title of up to 100 characters, which heads the tournament's page. Commands "
            "and addresses still use its name.",
        ),
    ] = "",
    style: Annotated[
        TournamentFormat,
        typer.Option(
            "--format",
            help="In a round robin, every bot meets every other. In a knockout, the loser of a "
            "match is out. In a Swiss tournament, each round pairs bots that have similar "
            "scores.",
        ),
    ] = TournamentFormat.ROUND_ROBIN,
    rounds: Annotated[
        int | None,
        options.count(
            "The number of rounds in a Swiss tournament. By default there are as many as a "
            "knockout would have.",
            most=MOST_ROUNDS,
        ),
    ] = None,
    games: options.HostedGames = 100,
    rules: options.RulesSource = "standard",
    rule: options.RuleChanges = None,
    move_time: options.MoveTime = 0.25,
    bank: options.Bank = 30.0,
    deadline: Annotated[
        str,
        typer.Option(
            metavar="WHEN",
            help="Begin at this time, with the version that each bot has then. Write "
            f"{HOW_TO_WRITE}",
        ),
    ] = "",
    one_per_member: options.OnePerMember = False,
    uploads_only: options.UploadsOnly = False,
    allow_remote: options.AllowRemote = False,
    everyone: Annotated[
        bool, typer.Option("--everyone", help="Enter every eligible bot, and not only named ones.")
    ] = False,
    from_ladder: Annotated[
        str,
        typer.Option(
            metavar="NAME", help="Enter the bots of this ladder, as it stands at the deadline."
        ),
    ] = "",
    from_tournament: Annotated[
        str, typer.Option(metavar="NAME", help="Enter the bots of this finished tournament.")
    ] = "",
    top: Annotated[
        int | None,
        options.count(
            "With --from-ladder or --from-tournament, enter only this many of the best bots.",
            most=1000,
        ),
    ] = None,
    against: Annotated[
        list[str] | None,
        typer.Option(
            metavar="BOT_NAME",
            help="Have each entrant play only this bot, which is not ranked. To name several, "
            "repeat the option or use commas.",
        ),
    ] = None,
    scheme: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Make it an assignment, which is marked as this TOML file says. The file gives "
            "the title, the brief, the marks and any rule for late work.",
        ),
    ] = None,
    graded: Annotated[
        bool,
        typer.Option(
            "--graded", help="Rank only the students' bots, with one entry for each team."
        ),
    ] = False,
    pass_against: Annotated[
        str,
        typer.Option(
            metavar="BOT_NAME",
            help="Grade the tournament, and pass or fail each student's bot by its score against "
            "this house bot or staff bot.",
        ),
    ] = "",
    pass_mark: Annotated[
        float | None,
        typer.Option(
            metavar="SHARE",
            help="The share of the score that a bot must exceed to pass, between 0 and 1. By "
            "default it is 0.5.",
        ),
    ] = None,
    points: Annotated[
        str,
        typer.Option(
            metavar="RESULT=N,...",
            help="What each result is worth, as in pass=10,fail=0,borderline=5,no_entry=0, or "
            "share=100 for the percentage of the score. By default a pass is worth 1.",
        ),
    ] = "",
    luck: options.LuckSetting = Luck.OFF,
    hidden: Annotated[
        bool,
        typer.Option("--hidden", help="Show the results only to the staff until you reveal them."),
    ] = False,
    walkover_after: Annotated[
        float,
        typer.Option(
            min=1,
            metavar="SECONDS",
            help="How long to wait for an absent bot. After that it loses its remaining games "
            "without playing them.",
        ),
    ] = 600,
    dry_run: Annotated[
        bool,
        typer.Option(
            "--dry-run",
            help="Store nothing, and only estimate how long the tournament would take and how "
            "precise its ratings would be.",
        ),
    ] = False,
    wait: Wait = False,
    as_json: options.AsJson = False,
) -> None:
    given, is_edit = _given(context), isinstance(context.command, Edit)
    if scheme and given & {"pass_against", "pass_mark"}:
        raise ArenaError(
            "--pass-against and --pass-mark are a short way to write a scheme, so give either "
            "them or --scheme."
        )
    if everyone and (bots or from_ladder or from_tournament):
        raise ArenaError("Either choose the bots that play, or give --everyone.")
    if top and not (from_ladder or from_tournament):
        raise ArenaError(
            "--top takes the best bots of another competition, so it needs --from-ladder NAME or "
            "--from-tournament NAME."
        )
    asked = Competition(
        name=name,
        kind=Kind.TOURNAMENT,
        title=title,
        format=style,
        swiss_rounds=rounds or 0,
        games=games,
        rules=encode_rules(read_rules(rules, rule or ())),
        clock=encode_clock(Clock(move_time, bank)),
        one_per_member=one_per_member,
        uploads_only=uploads_only,
        allow_remote=allow_remote,
        against=[bot.strip() for given in against or () for bot in given.split(",")],
        graded=graded,
        pass_against=pass_against,
        pass_mark=pass_mark,
        luck=luck,
        hidden=hidden,
        walkover_seconds=walkover_after,
    )
    if scheme:
        own_title, marking = read_scheme(scheme)
        asked.scheme.CopyFrom(marking)
        if own_title and "title" not in given:
            asked.title = own_title
            given.add("title")
    if "deadline" in given and (deadline or is_edit):
        asked.deadline.FromDatetime(typed_deadline(deadline))
    creation = Creation(competition=asked, bots=bots, top=top or 0, dry_run=dry_run, points=points)
    creation.from_ladder, creation.from_tournament = from_ladder, from_tournament
    with Connection() as arena:
        if is_edit:
            if rule and "rules" not in given:
                preset, *changes = _present_rules(arena, name)
                changed = read_rules(preset, [*changes, *rule])
                creation.competition.rules.CopyFrom(encode_rules(changed))
            fields = sorted({_FIELDS[option] for option in given & _FIELDS.keys()})
            answer = arena.call(arena.admin.Edit, TermsChange(wanted=creation, fields=fields))
        else:
            answer = arena.call(arena.admin.Create, creation)
        if wait and not dry_run:
            return competition.show(competition.wait_for(arena, name), as_json)
    say = terms.edited if is_edit else terms.new_tournament
    return output.report(answer, as_json, say(answer, dry_run))


def _given(context: typer.Context) -> set[str]:
    sources = {name: context.get_parameter_source(name) for name in context.params}
    return {name for name, source in sources.items() if source and source.name == "COMMANDLINE"}


def _present_rules(arena: Connection, name: str) -> list[str]:
    """A preset, and then the changes to it."""
    results = arena.call(arena.public.GetResults, CompetitionName(name=name, kind=Kind.TOURNAMENT))
    return decode_rules(results.competition.rules).describe().split(", ")
