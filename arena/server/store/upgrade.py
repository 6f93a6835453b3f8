"""Converting the store of an earlier release, once a backup of it is safely on disk.

The API does it, because only that part is sure to have the data folder. The other parts wait.
"""

import logging
import time
from collections import deque
from datetime import UTC, datetime
from hashlib import file_digest
from pathlib import Path

from arena.errors import ArenaError
from arena.server.store import Store, backup
from arena.server.store.backup_folder import BackupFolder, read_back
from arena.server.store.connection import FORMAT, stored_format
from arena.server.store.migrations import migrate

_POLL_SECONDS = 0.2

log = logging.getLogger(__name__)


def upgrade(store: Store, data: Path) -> Path | None:
    """Returns the backup, if this call converted the store."""
    while is_old(store):
        with backup.replacing_contents(store) as is_ours:
            if is_ours and is_old(store):
                saved = _save_backup(store, BackupFolder(data))
                migrate(store)
                log.warning("The stored data has been converted. Its backup is %s.", saved)
                return saved
        time.sleep(_POLL_SECONDS)
    return None


def await_upgrade(store: Store) -> None:
    if is_old(store):
        log.warning("Waiting for the API to back up the stored data and convert it.")
    while is_old(store):
        time.sleep(_POLL_SECONDS)


def is_old(store: Store) -> bool:
    return stored_format(store.redis) < FORMAT


def _save_backup(store: Store, folder: BackupFolder) -> Path:
    """It is named after its contents, so another try neither replaces it nor fills the disk."""
    try:
        with folder.writing(backup.back_up(store, if_unreadable=_warn)) as unchecked:
            deque(read_back(unchecked), maxlen=0)
            with unchecked.open("rb") as file:
                digest = file_digest(file, "sha256").hexdigest()[:8]
            today = datetime.fromtimestamp(store.time.seconds(), UTC).date()
            return unchecked.replace(folder.path / f"before-upgrade-{today}-{digest}.backup")
    except ArenaError as error:
        raise ArenaError(
            f"The arena has not converted its data, because it could not make a backup. {error}"
        ) from None


def _warn(error: ArenaError) -> None:
    """A file that is already lost must not keep the arena from ever starting again."""
    log.warning("%s The backup lacks the games of that file.", error)
