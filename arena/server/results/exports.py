"""The files that staff and teams download: standings, and the sources of uploaded bots."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from zipfile import ZipFile

from arena.competitions.tournament_teams import name_of_bots_team, owner_of_bot
from arena.csv_file import to_csv
from arena.enums import BotKind, Kind, State, VersionState
from arena.errors import ArenaError, NotFound
from arena.packaging.source_zip import source_zip
from arena.presenters.standings import csv_columns, csv_figures
from arena.server.access.callers import Caller
from arena.server.access.calls import answers
from arena.server.access.finding import find_bot, find_competition, find_version
from arena.server.entries.frozen_teams import stored_teams
from arena.server.results.standings import results
from arena.server.results.visibility import Visibility
from arena.server.store import Store, bulk
from arena.v1.files_pb2 import VersionFiles
from arena.v1.storage_pb2 import TournamentTeams
from arena.v1.things_pb2 import Entry, Member, Standing

_SOURCE_COLUMNS = ["file", "bot", "version", "owner", "roster_id", "submitted_at", "sha256", "team"]


def standings_csv(store: Store, caller: Caller, name: str, kind: str = "") -> bytes:
    """A tournament's entrants with no standing get a row too, so that a grader misses no one."""
    found = results(store, caller, name, kind)
    is_final = found.competition.kind == Kind.TOURNAMENT
    unranked = [entry for entry in found.unranked if is_final and not entry.opponent_only]
    entrants: list[Standing | Entry] = [*found.standings, *unranked]
    teams, members = stored_teams(store, found.competition), store.people.members.items()
    columns = csv_columns(found.competition, caller.is_staff)
    if any(row.display_name or row.affiliation for row in found.standings):
        columns += ["display_name", "affiliation"]
    blank, shown_name = dict.fromkeys(columns), Visibility(store, caller).name
    rows = [blank | _provenance(store, teams, members, e) | csv_figures(e) for e in entrants]
    return to_csv([row | {"team": shown_name(str(row["team"]))} for row in rows], columns)


def source(
    store: Store, caller: Caller, name: str, version: int = 0
) -> tuple[str, Iterator[bytes]]:
    """A name for the file, and the zip of one version."""
    filename, files = source_files(store, caller, name, version)
    return filename, _zip_of_version(store, files)


def source_files(store: Store, caller: Caller, name: str, version: int) -> tuple[str, VersionFiles]:
    """Version 0 is the newest that is kept, and if possible one that has not failed."""
    caller.as_member()
    bot = find_bot(store, name)
    caller.as_inspector(bot)
    if bot.kind != BotKind.UPLOAD:
        raise ArenaError(f"{bot.name} is a {bot.kind} bot, and only an upload's files are kept.")
    every = store.bots.versions(bot.name).all()
    best = max(every, key=lambda v: (not v.retired, v.state != VersionState.FAILED, v.number))
    version = version or best.number
    find_version(store, bot, version)
    if not (files := store.bots.files_of(bot.name, version)).ListFields():
        raise NotFound(f"The files of version {version} of {bot.name} were not kept.")
    return f"{bot.name}-v{version}.zip", files


@answers("Admin.ExportSources")
def sources(store: Store, caller: Caller, name: str) -> Iterator[bytes]:
    """A zip of each entrant's upload, as the zip that its hash is of, and sources.csv."""
    caller.as_staff()
    competition = find_competition(store, name)
    if competition.state == State.OPEN:
        raise ArenaError(
            f"{competition.name} has not begun, so the versions that will play are not fixed yet. "
            "Try again after its deadline."
        )
    entries = sorted(store.competitions.entries(competition.name).all(), key=lambda e: e.bot)
    teams, members = stored_teams(store, competition), store.people.members.items()
    zips, rows = {}, []
    for entry in entries:
        if (files := store.bots.files_of(entry.bot, entry.version)).ListFields():
            zips[filename := f"{entry.bot}-v{entry.version}.zip"] = _zip_of_version(store, files)
            row = {"file": filename, "bot": entry.bot, "version": entry.version}
            rows.append(row | _provenance(store, teams, members, entry))
    return zipped(store, zips | {"sources.csv": [to_csv(rows, _SOURCE_COLUMNS)]})


def zipped(store: Store, files: Mapping[str, Iterable[bytes]]) -> Iterator[bytes]:
    with store.files.spool() as file:
        with ZipFile(file, "w") as whole:
            for name, pieces in files.items():
                with whole.open(name, "w") as inner:
                    for piece in pieces:
                        bulk.make_way()
                        inner.write(piece)
        file.seek(0)
        yield from iter(partial(file.read, 1 << 18), b"")


def _zip_of_version(store: Store, files: VersionFiles) -> Iterator[bytes]:
    """It is the zip whose hash is the version's fingerprint."""
    if files.HasField("old_zip"):
        store.files.require([files.old_zip])
        return store.files.pieces(files.old_zip.sha256)
    store.files.require(files.source.values())
    return source_zip(files.source, lambda path: store.files.pieces(files.source[path].sha256))


def _provenance(
    store: Store, teams: TournamentTeams, members: Mapping[str, Member], entrant: Standing | Entry
) -> dict[str, object]:
    bot = find_bot(store, entrant.bot)
    owner = members.get(owner_of_bot(teams, bot))
    version = store.bots.versions(entrant.bot).get(entrant.version)
    return {
        "owner": owner.name if owner else "",
        "team": name_of_bots_team(teams, bot, members),
        "roster_id": owner.roster_id if owner else "",
        "submitted_at": version and f"{version.submitted_at.ToDatetime():%Y-%m-%dT%H:%M:%SZ}",
        "sha256": version and version.fingerprint,
    }
