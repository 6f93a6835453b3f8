"""Who may sign up, what a member has accepted and chosen, and what an erasure did."""

from collections.abc import Iterator, Sequence

from arena.presenters.tables import Column, grid
from arena.presenters.text import first_few, joined, when
from arena.terminal import Grid
from arena.v1.sign_ups_pb2 import Erased
from arena.v1.things_pb2 import Member, Policy

_MOST_NAMED = 10


def limits(policy: Policy) -> Iterator[str]:
    if policy.open_registration and (policy.verified_only or policy.email_domains):
        where = f" at {' or '.join(policy.email_domains)}" if policy.email_domains else ""
        yield (
            f"A newcomer needs a verified email address{where}, from a service that you have "
            "added with `arena admin sign-in add`."
        )
    if policy.open_registration and policy.needs_approval:
        yield "A newcomer waits until an admin runs `arena admin member approve`."
    if policy.uploads_a_day:
        yield f"A team's daily quota of uploads is {policy.uploads_a_day:,}."


def waiting(rows: Sequence[Member]) -> Grid:
    return grid(
        [
            Column("Name", [row.name for row in rows]),
            Column("Verified email", [row.email for row in rows]),
            Column("Affiliation", [row.affiliation for row in rows]),
            Column("Signed up", [when(row.created_at) for row in rows]),
        ]
    )


def acceptance(member: Member) -> str:
    if not member.accepted_rules:
        return "No version has been accepted."
    last = member.accepted_rules[-1]
    return joined(f"Version {last.version} was accepted on ", when(last.at), ".")


def profile(member: Member) -> str:
    name = f"is shown as {member.display_name}" if member.display_name else "has no display name"
    where = f"the affiliation {member.affiliation}" if member.affiliation else "no affiliation"
    return f"{member.name} {name}, and has {where}."


def erased(done: Erased) -> str:
    sentences = [
        "That person has been erased. Earlier backups still hold them, including the arena's daily "
        "ones until those are replaced."
    ]
    if done.retired_bots:
        bots = first_few(done.retired_bots, _MOST_NAMED)
        sentences.append(f"These bots keep only their names and their games: {bots}.")
    if done.team_bots:
        bots = first_few(done.team_bots, _MOST_NAMED)
        sentences.append(f"These bots stay with their team: {bots}.")
    return " ".join(sentences)
