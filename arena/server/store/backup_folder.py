"""The backups that an arena makes by itself. Their names say all that is known about them."""

import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from arena.files import explaining_write_errors, replacing
from arena.server.store import disk, items

_DAILY = re.compile(r"daily-(\d{4}-\d\d-\d\dT\d{6}Z)\.backup(\.incomplete)?")


class Daily(NamedTuple):
    """`at` is when it was begun, in seconds."""

    at: int
    is_whole: bool

    @property
    def name(self) -> str:
        """
        >>> Daily(1_800_000_000, is_whole=False).name
        'daily-2027-01-15T080000Z.backup.incomplete'
        """
        ending = "backup" if self.is_whole else "backup.incomplete"
        return f"daily-{datetime.fromtimestamp(self.at, UTC):%Y-%m-%dT%H%M%S}Z.{ending}"


class BackupFolder:
    def __init__(self, data: Path) -> None:
        self.path = data / "backups"

    def dailies(self, now: float) -> list[Daily]:
        """Oldest first. One that a wrong clock dated later than `now` must not pass as the last."""
        found = []
        for file in self.path.glob("daily-*"):
            with suppress(ValueError):
                if named := _DAILY.fullmatch(file.name):
                    at = int(datetime.fromisoformat(named[1]).timestamp())
                    found.append(Daily(at, is_whole=not named[2]))
        return sorted(daily for daily in found if daily.at <= now)

    def free_bytes(self, leaving: int) -> int:
        """A small disk need only leave an eighth of itself."""
        usage = shutil.disk_usage(self.path)
        return usage.free - min(leaving, usage.total // 8)

    @contextmanager
    def writing(self, pieces: Iterable[bytes]) -> Iterator[Path]:
        """Gives a file that only its owner can read. Check it and rename it, or it is deleted.

        The caller must hold a lease, because the file always has the same name.
        """
        unchecked = self.path / "unchecked.backup"
        with explaining_write_errors(unchecked):
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            try:
                unchecked.unlink(missing_ok=True)  # which a crash left
                with replacing(unchecked, private=True, durable=True) as new:
                    new.writelines(pieces)
                yield unchecked
                disk.sync_folder(self.path)
            finally:
                unchecked.unlink(missing_ok=True)


def read_back(backup: Path) -> Iterator[object]:
    """Raises, at the latest after its last step, unless the whole file opens."""
    with backup.open("rb") as file:
        yield from items.decode(file, "The backup")
