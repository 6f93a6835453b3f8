"""Showing what the import of a roster did, or would do."""

from collections.abc import Sequence

import typer

from arena.cli import output
from arena.cli.output import Document

_DETAILS = {"roster_id": "Id", "email": "Email", "section": "Section", "group": "Group"}
_MOST_NAMED = 10


def show_dry_run(report: Document) -> None:
    for kind, title, last in (
        ("added", "These people would be added:", {}),
        ("updated", "These members would be updated:", {"detail": "Changes"}),
    ):
        if report[kind]:
            output.say(title)
            people_table(report[kind], {"line": ">Line", "name": "Name"}, last)
            output.say()
    for sentence in summary(report):
        output.say(sentence)


def summary(report: Document) -> list[str]:
    dry_run = report["dry_run"]
    verb = "would be" if dry_run else "was"
    sentences = [
        f"Line {row['line']} {verb} skipped ({row['name']}). {row['detail']}"
        for row in report["skipped"]
    ]
    if not dry_run:
        sentences += [f"Updated {row['name']}: {row['detail']}." for row in report["updated"]]
    if unlisted := [row["name"] for row in report["unlisted"]]:
        sentences.append(
            f"These students are not on this roster: {output.first_few(unlisted, _MOST_NAMED)}. "
            "They stay members unless you use `arena admin member remove`."
        )
    if unclear := [repr(group["name"]) for group in report["unclear_groups"]]:
        sentences.append(
            f"No team {verb} made, because the roster does not show which of its groups are teams: "
            f"{output.first_few(unclear, _MOST_NAMED)}. To say which, import it with --team-group "
            "GROUP for each one, or with a pattern such as --team-group 'Pair *'."
        )
    added, updated = len(report["added"]), len(report["updated"])
    counts = f"Members added: {added}. Updated: {updated}."
    if dry_run:
        counts = f"This was a dry run, so nothing changed. To add: {added}. To update: {updated}."
    return [*sentences, *report["notes"], f"{counts} Unchanged: {report['unchanged']}."]


def ask_for_teams(groups: Sequence[Document]) -> list[str]:
    """The organiser's answer, as names and patterns. With no groups, nothing is asked."""
    if not groups:
        return []
    output.remark("The roster does not show which of these groups are teams:")
    for group in groups:
        output.remark(f"  {group['name']}: {output.first_few(group['students'], 4)}")
    output.remark("Name them with commas between. A * stands for any text, as in: Pair *")
    answer = typer.prompt("Teams (Enter for none)", default="", show_default=False, err=True)
    return [name.strip() for name in answer.split(",") if name.strip()]


def people_table(rows: Sequence[Document], first: dict[str, str], last: dict[str, str]) -> None:
    """`first` and `last` give more keys with their headings. Empty columns are left out."""
    wanted = first | _DETAILS | {"team": "Team"} | last
    columns = {key: heading for key, heading in wanted.items() if any(row[key] for row in rows)}
    output.table(list(columns.values()), ([row[key] for key in columns] for row in rows))
