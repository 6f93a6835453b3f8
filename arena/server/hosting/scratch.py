"""Temporary folders that are removed however their process ends."""

import fcntl
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from arena.server.store.receipts import RECEIPT_FILE

_PREFIX = "arena-scratch-"
_NEW_SECONDS = 60  # for which a folder or a file is left alone, since its maker may be at work
# It waits in the background. If its input ends with no line, the folder's owner has been killed,
# and the pause lets the owner's children stop writing.
_REMOVE_IF_ORPHANED = 'exec 3<&0; (read -r _ <&3 || { sleep 3; rm -rf -- "$1"; }) &'


@contextmanager
def scratch_folder(parent: str | None = None) -> Iterator[Path]:
    """It is locked while in use, so that a later call can remove one that a power cut left."""
    with ExitStack() as stack:
        made = TemporaryDirectory(prefix=_PREFIX, dir=parent, ignore_cleanup_errors=True)
        folder = Path(stack.enter_context(made))
        stack.enter_context(_locked(folder))
        for other in folder.parent.glob(f"{_PREFIX}*"):
            with suppress(OSError):  # it is in use, or is another user's
                if _is_old(other) and other.lstat().st_uid == os.getuid():
                    with _locked(other):
                        shutil.rmtree(other)
        remover = subprocess.Popen(
            ["/bin/sh", "-c", _REMOVE_IF_ORPHANED, "sh", folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        remover.wait()
        stack.callback(remover.communicate, b"\n")
        yield folder


def remove_unfinished_files(data: Path) -> None:
    """Those that `replacing` was writing in the data folder when its process was killed."""
    patterns = (
        f".{RECEIPT_FILE}.*",
        ".admin.*.[0-9]*",
        "archive/**/.*.games.*",
        "backups/.*.backup.*",
    )
    for pattern in patterns:
        for file in data.glob(pattern):
            with suppress(OSError):
                if _is_old(file):
                    file.unlink()


def _is_old(path: Path) -> bool:
    return time.time() - path.lstat().st_mtime > _NEW_SECONDS  # noqa: TID251


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)
