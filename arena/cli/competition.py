"""What the tournament and ladder commands share."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path

from google.protobuf.empty_pb2 import Empty
from google.protobuf.json_format import ParseDict

from arena.cli import output
from arena.cli.output import Document, say
from arena.cli.results import show_results
from arena.cli.rounds import show_rounds
from arena.cli.ruling_text import in_one_line
from arena.client.connection import Connection
from arena.client.following import follow_tournament
from arena.competitions import round_text
from arena.course.times import write_time
from arena.enums import Kind
from arena.files import replacing
from arena.local.rules_file import read_rules
from arena.proto_json import as_document
from arena.v1.arena_pb2 import CompetitionName, Decision, Entrance, Estimate
from arena.v1.things_pb2 import Competition, Results
from referee import wire
from referee.clock import Clock
from referee.gin.rules import Rules


def drafted(
    kind: Kind, name: str, rules: str, changes: Sequence[str] | None, move_time: float, bank: float
) -> Competition:
    return Competition(
        name=name,
        kind=kind,
        rules=wire.encode_rules(read_rules(rules, changes or ())),
        clock=wire.encode_clock(Clock(move_time, bank)),
    )


def in_words(estimate: Estimate) -> str:
    """It goes on from an opening such as "cup would have"."""
    guessed = estimate.guessed
    names = ", ".join(guessed[:8]) + (f" and {len(guessed) - 8} more" if guessed[8:] else "")
    basis = (
        f"The time is {'' if len(guessed) == estimate.bots else 'partly '}a guess. These bots have "
        f"not played yet, and are taken to be as quick as simple: {names}."
        if guessed
        else "The time is worked out from the measured speed of every bot."
    )
    return (
        f"{estimate.bots} bots, {estimate.matches} matches and {estimate.games} games. "
        f"Expect about {timedelta(seconds=round(estimate.seconds))} of play, "
        f"{estimate.megabytes:.1f} MB, and ratings within ±{estimate.precision:.0f} Elo.\n{basis}"
    )


def list_all(kind: Kind, as_json: bool) -> None:
    with Connection() as arena:
        every = arena.call(arena.public.ListCompetitions, Empty()).competitions
    found = [as_document(competition) for competition in every if competition.kind == kind]

    def show_list(_: Document) -> None:
        rows = ([c["name"], c["state"], _rules(c), c["created_at"][:10]] for c in found)
        output.table(["Name", "State", "Rules", "Created"], rows)

    output.report({f"{kind}s": found}, as_json, show_list if found else f"There is no {kind} yet.")


def report(kind: Kind, name: str, csv: Path | None, as_json: bool, wait: bool = False) -> None:
    place = CompetitionName(name=name, kind=kind)
    with Connection() as arena:
        document = _results_document(arena.call(arena.public.GetResults, place))
        if wait:
            document = wait_for(arena, name)
        if csv:
            with replacing(csv) as file:
                file.write(arena.call(arena.public.ExportStandings, place).text.encode("utf-8-sig"))
    output.report(document, as_json, show)


def wait_for(arena: Connection, name: str, quietly: bool = False) -> Document:
    told: set[str] = set()
    with output.progress(name, None) as update:
        for results in follow_tournament(arena, name):
            update(completed=results.games, total=results.competition.scheduled_games or None)
            for reason in sorted(set(results.waiting) - told):
                if not quietly:
                    output.remark(f"Waiting: {reason}")
            told.update(results.waiting)
    return _results_document(results)


def enter(kind: Kind, name: str, bot: str, joining: bool, as_json: bool) -> None:
    with Connection() as arena:
        entry = arena.call(
            arena.public.Join if joining else arena.public.Leave,
            Entrance(competition=CompetitionName(name=name, kind=kind), bot=bot),
        )
    sentence = f"{entry.bot} has {'joined' if joining else 'left'} {entry.competition}."
    output.report(as_document(entry), as_json, sentence)


def close(kind: Kind, name: str, reason: str, public: bool, as_json: bool) -> None:
    decision = Decision(
        competition=CompetitionName(name=name, kind=kind), reason=reason, public=public
    )
    with Connection() as arena:
        closed = arena.call(arena.admin.Close, decision)
    sentence = f"{closed.name} is {closed.state}. Its games are kept."
    output.report(as_document(closed), as_json, sentence)


def show(document: Document) -> None:
    competition = document["competition"]
    results = ParseDict(document, Results(), ignore_unknown_fields=True)
    called = round_text.called(results.competition)
    say(f"{competition['name']}: a {called}, {competition['state']}; {_rules(competition)}")
    if reference := competition["pass_against"]:
        say(f"The pass mark is {100 * competition['pass_mark']:g}% against {reference}.")
    if competition["state"] == "open":
        entries = [e for e in document["unranked"] if e["version"] and not e["opponent_only"]]
        entered = ", ".join(f"{e['bot']} v{e['version']}" for e in entries)
        say(
            f"Versions are pinned at {write_time(datetime.fromisoformat(competition['deadline']))}."
        )
        say(f"{'Every eligible bot is entered; so far' if competition['everyone'] else 'Entered'}:")
        say(f"  {entered or 'no one'}")
    else:
        say()
        show_rounds(results)
        show_results(document)
        of = f" of {competition['scheduled_games']}" if competition["scheduled_games"] else ""
        say(f"\n{document['games']}{of} games, {document['hands']} hands")
    for entry in document["standings"] + document["unranked"]:
        if entry["state"] == "absent" and competition["state"] == "open":
            say(f"{entry['bot']} will play if a version passes its trial.")
        elif entry["state"] != "active":
            say(
                f"{entry['bot']} is {entry['state']}{': ' if entry['note'] else '.'}{entry['note']}"
            )
    for ruling in document["rulings"]:
        say(in_one_line(ruling))
    for sentence in filter(
        None, [competition["note"], *document["waiting"], round_text.outcome(results)]
    ):
        say(sentence)


def _results_document(results: Results) -> Document:
    """As the site's JSON has it, with a null where scores are not adjusted."""
    document = as_document(results)
    for row in document["standings"]:
        row.setdefault("adjusted_share", None)
    return document


def _rules(competition: Document) -> str:
    return Rules(**competition["rules"]).describe()
