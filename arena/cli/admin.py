"""`arena admin`."""

from pathlib import Path
from typing import Annotated

import typer
from google.protobuf.empty_pb2 import Empty

from arena.cli import (
    announcements,
    lms,
    members,
    membership,
    next_term,
    options,
    output,
    rulings,
    runtimes,
    sign_in,
    workers,
)
from arena.client.connection import Connection
from arena.errors import ArenaError
from arena.files import explaining_read_errors, explaining_write_errors, file_to_replace, replacing
from arena.presenters import quotas
from arena.presenters.membership import limits
from arena.presenters.rulings import just_made
from arena.presenters.text import counted
from arena.v1.arena_pb2 import Chunk, CompetitionName, Decision, PolicyChange
from arena.v1.entries_pb2 import TrialDecision
from arena.v1.things_pb2 import Player

app = typer.Typer(no_args_is_help=True)
members.app.add_typer(membership.member)
app.add_typer(members.app, name="member")
app.add_typer(membership.admin)
app.add_typer(sign_in.app, name="sign-in")
app.add_typer(next_term.app, name="next-term")
app.add_typer(lms.app, name="lms")
app.add_typer(workers.app, name="worker")
app.add_typer(rulings.admin)
app.add_typer(announcements.admin)
app.add_typer(runtimes.admin)

_File = Annotated[Path, typer.Argument(metavar="FILE", help="The backup file.")]


@app.command()
def policy(
    open_registration: Annotated[
        bool | None,
        typer.Option(
            "--open-registration/--closed-registration",
            help="Let anyone make themselves a member, or leave it to the staff to add members.",
        ),
    ] = None,
    verified_only: Annotated[
        bool | None,
        typer.Option(
            "--verified-only/--unverified-too",
            help="Let people sign up only through a sign-in service that has verified their email "
            "address, or with only a name as well.",
        ),
    ] = None,
    email_domains: Annotated[
        str | None,
        typer.Option(
            metavar="DOMAINS",
            help="Let people sign up only with a verified address at one of these domains, with "
            'commas between them. With "", any domain will do.',
        ),
    ] = None,
    approval: Annotated[
        bool | None,
        typer.Option(help="Have those who sign up wait until an admin approves them."),
    ] = None,
    uploads_a_day: Annotated[
        int | None,
        options.count(
            "The number of new versions that each team may upload in 24 hours. With 0, which is "
            "the default, there is no limit.",
            least=0,
            most=1000,
        ),
    ] = None,
    members_only: Annotated[
        bool | None,
        typer.Option(
            "--members-only/--public",
            help="Let only members look at the arena, which is the default, or also let visitors "
            "see its ladders and ungraded tournaments.",
        ),
    ] = None,
    team_size: Annotated[
        int | None,
        options.count(
            "The most students that a team may have. With 1, students work alone.", most=50
        ),
    ] = None,
    bots_per_team: Annotated[
        int | None,
        options.count("The most bots that a team may have, apart from retired ones.", most=100),
    ] = None,
    versions_per_bot: Annotated[
        int | None,
        options.count("The versions of a bot that are kept before old ones make room.", most=1000),
    ] = None,
    megabytes_per_team: Annotated[
        int | None,
        options.count("The size of a team's files at which old versions make room.", most=100_000),
    ] = None,
    as_json: options.AsJson = False,
    analyses_a_day: Annotated[
        int | None,
        options.count(
            "The number of games that each team may ask the site to analyse in 24 hours.",
            least=0,
            most=1000,
        ),
    ] = None,
) -> None:
    """Show or change the arena's access and limits.

    Without an option, this shows the present settings.
    """
    change = PolicyChange(
        open_registration=open_registration,
        verified_only=verified_only,
        email_domains=email_domains,
        needs_approval=approval,
        uploads_a_day=uploads_a_day,
        members_only=members_only,
        team_size=team_size,
        bots_per_team=bots_per_team,
        versions_per_bot=versions_per_bot,
        megabytes_per_team=megabytes_per_team,
        analyses_a_day=analyses_a_day,
    )
    with Connection() as arena:
        now = arena.call(arena.admin.SetPolicy, change)
    sentence = (
        f"Registration is {'open' if now.open_registration else 'closed'}, and "
        f"{'only members' if now.members_only else 'anyone'} may look. "
        f"The team size is {now.team_size}, and a team's daily quota of analyses is "
        f"{now.analyses_a_day}. {quotas.limits(now)}"
    )
    output.report(now, as_json, [sentence, *limits(now)])


@app.command()
def rebuild(name: options.CompetitionName, as_json: options.AsJson = False) -> None:
    """Count a competition's results again.

    The standings and ratings are worked out afresh from the stored games, and you are told whether
    they had been wrong.
    """
    with Connection() as arena:
        done = arena.call(arena.admin.Rebuild, CompetitionName(name=name))
    outcome = "the standings are corrected" if done.changed else "the standings were right"
    output.report(done, as_json, f"Counted {counted(done.games, 'game')}; {outcome}.")


@app.command()
def retry(as_json: options.AsJson = False) -> None:
    """Try parked matches again now.

    A match is parked, or set aside, when the arena has failed to play it six times in a row. `arena
    status` says why it failed.
    """
    with Connection() as arena:
        done = arena.call(arena.admin.Retry, Empty())
    output.report(done, as_json, f"{done.matches} parked matches are queued again.")


@app.command()
def give_up(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The bot's name in the arena.")],
    number: options.VersionNumber,
    reason: options.Reason,
    public: options.Public = False,
    as_json: options.AsJson = False,
) -> None:
    """Stop waiting for an upload that the arena cannot try.

    The version fails, so its team plays with what it had before. `arena status` names such uploads.
    Your decision goes on the record, and `arena admin retry-trial` can try the upload again later.
    """
    asked = TrialDecision(upload=Player(name=name, version=number), reason=reason, public=public)
    with Connection() as arena:
        ruling = arena.call(arena.entries.GiveUpTrial, asked)
    output.report(ruling, as_json, f"On the record: {ruling.detail}.")


@app.command()
def retry_trial(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The bot's name in the arena.")],
    number: options.VersionNumber,
    reason: options.Reason,
    public: options.Public = False,
    as_json: options.AsJson = False,
) -> None:
    """Try a failed upload again, with its original time.

    Do this after mending the cause, such as a missing library. If it passes, it counts in the
    tournaments whose deadlines it met, even a round robin that has finished. Assistants may do this
    too, and it goes on the record.
    """
    asked = TrialDecision(upload=Player(name=name, version=number), reason=reason, public=public)
    with Connection() as arena:
        ruling = arena.call(arena.uploads.RetryTrial, asked)
    output.report(ruling, as_json, just_made(ruling))


@app.command()
def accept_loss(
    reason: options.Reason, public: options.Public = False, as_json: options.AsJson = False
) -> None:
    """Resume play after Redis has lost results.

    When stored results go missing, the arena stops playing until you restore a backup or run this
    command. Your decision goes on the record, and tournaments play their missing games again.
    """
    with Connection() as arena:
        ruling = arena.call(arena.admin.AcceptLoss, Decision(reason=reason, public=public))
    output.report(ruling, as_json, f"On the record: {ruling.detail}.")


@app.command()
def export_sources(
    name: options.CompetitionName,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The zip file to write.")],
    as_json: options.AsJson = False,
) -> None:
    """Save the files of a competition's bots.

    The zip holds each uploaded version that plays in the competition, and a list of their hashes.
    """
    with Connection() as arena, replacing(out) as file:
        for chunk in arena.stream(arena.admin.ExportSources, CompetitionName(name=name)):
            file.write(chunk.data)
    output.report({"file": str(out)}, as_json, f"Wrote {out}; sources.csv in it lists the hashes.")


@app.command()
def backup(path: _File, as_json: options.AsJson = False) -> None:
    """Save the whole arena in one file.

    Play goes on meanwhile. The file holds uploads and keys, so keep it private.
    """
    target = file_to_replace(path)
    # An older backup at `path` may have the only copy of what this one lacks.
    saved, size, lack = target.with_name(f"{target.name}.incomplete"), 0, None
    with Connection() as arena, replacing(saved, private=True, durable=True) as file:
        chunk = Chunk()
        try:
            for chunk in arena.stream(arena.admin.Backup, Empty()):
                size += file.write(chunk.data)
        except ArenaError as error:
            if not chunk.last:
                raise
            lack = error
    if lack:
        raise ArenaError(f"{lack} Everything else is in {saved}, which can be restored.")
    with explaining_write_errors(path):
        saved.replace(target)
    sentence = f"Wrote {size:,} bytes to {path}. It holds uploads and keys: keep it private."
    output.report({"file": str(path), "bytes": size}, as_json, sentence)


@app.command()
def restore(path: _File, as_json: options.AsJson = False) -> None:
    """Load a backup or a term's template into a new arena.

    Finish the restore before reconnecting bots, because `arena connect` exits if its token is
    rejected.
    """
    with explaining_read_errors(path):
        file = path.open("rb")
    with file, Connection() as arena:
        done = arena.send(arena.admin.Restore, Chunk(), file)
    advice = "If the arena uses TLS, restart it now, and then log in again."
    if not done.games:
        advice = (
            "If that was a template, go on with `arena admin next-term list`. "
            "If it was a backup and the arena uses TLS, restart the arena, and then log in again."
        )
    sentence = f"Restored, with {counted(done.games, 'game')}. {advice}"
    output.report(done, as_json, sentence)
