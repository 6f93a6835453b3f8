"""Whole files for admins: backups, and the sources of a competition's bots."""

from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryFile
from typing import IO
from zipfile import ZipFile

from arena.competitions.export import to_csv
from arena.errors import ArenaError
from arena.service.access import Caller
from arena.service.bots import find_bot
from arena.service.competitions import find_competition
from arena.store import Store, backup
from arena.v1.things_pb2 import Version
from arena.words import BotKind, State

_SOURCE_COLUMNS = ("file", "bot", "version", "owner", "roster_id", "submitted_at", "sha256")


def back_up(store: Store, caller: Caller) -> Iterator[bytes]:
    caller.as_admin()
    return backup.back_up(store)


def check_restorable(store: Store, caller: Caller) -> None:
    caller.as_admin()
    own_bots = any(bot.kind != BotKind.HOUSE for bot in store.bots.all())
    if own_bots or store.competitions.all() or len(store.people.members.all()) > 1:
        raise ArenaError("A backup can only be restored into a new, empty arena.")


def restore(store: Store, caller: Caller, file: IO[bytes]) -> int:
    check_restorable(store, caller)
    return backup.restore(store, file)


def sources(store: Store, caller: Caller, name: str) -> Iterator[bytes]:
    """A zip of each entrant's upload, as the zip that its hash is of, and sources.csv."""
    caller.as_admin()
    competition = find_competition(store, name)
    if competition.state == State.OPEN:
        raise ArenaError(f"{competition.name} has not begun, so no version is pinned yet.")
    entries = sorted(store.competitions.entries(competition.name).all(), key=lambda e: e.bot)
    rows = []
    with TemporaryFile() as file:
        with ZipFile(file, "w") as zipped:
            for entry in entries:
                version = store.bots.versions(entry.bot).get(entry.version)
                if version and (source := store.bots.source(entry.bot, entry.version)):
                    rows.append(row := _source_row(store, version))
                    zipped.writestr(row["file"], source)
            zipped.writestr("sources.csv", to_csv(rows, _SOURCE_COLUMNS).encode("utf-8-sig"))
        file.seek(0)
        yield from iter(partial(file.read, 1 << 18), b"")


def _source_row(store: Store, version: Version) -> dict[str, str]:
    owner = store.people.members.get(find_bot(store, version.bot).owner)
    assert owner
    return {
        "file": f"{version.bot}-v{version.number}.zip",
        "bot": version.bot,
        "version": str(version.number),
        "owner": owner.name,
        "roster_id": owner.roster_id,
        "submitted_at": f"{version.submitted_at.ToDatetime():%Y-%m-%dT%H:%M:%SZ}",
        "sha256": version.fingerprint,
    }
