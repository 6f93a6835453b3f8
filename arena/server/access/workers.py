"""Which worker is calling, and whether it may."""

import re
from functools import cache
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from arena.enums import PartKind
from arena.errors import ArenaError, Forbidden, Unauthenticated
from arena.replays.format import arena_version
from arena.server.access.names import quoted
from arena.server.store import Store
from arena.server.store.people import digest

RELEASE_HEADER, PROCESS_HEADER = "arena-release", "arena-worker"
_PROCESS = re.compile(r"\d{1,10}/[0-9a-f]{4}", re.ASCII)


class Worker(NamedTuple):
    id: str
    is_invited: bool = False


def package_folders() -> list[Path]:
    """Where the code of this release is installed."""
    return [Path(str(files(package))) for package in ("arena", "referee", "sample_bots")]


@cache
def release() -> str:
    """The version, and a hash of the code, since installs from git can differ under one version."""
    code = sha256()
    for folder in package_folders():
        for path in sorted(folder.rglob("*.py")):
            if not path.is_relative_to(folder / "docs"):  # only a wheel has the manual there
                code.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return f"{arena_version()} (code {code.hexdigest()[:8]})"


def invited_name(store: Store, token: str) -> str:
    if invited := store.invited_workers.get(digest(token)):
        return invited.name
    raise Unauthenticated(
        "That is not the invite of one of this arena's workers, or it has been revoked. An admin "
        "can make one with `arena admin worker invite NAME`."
    )


def identify_worker(store: Store, token: str, its_release: str, process: str) -> Worker:
    """Its id begins with its invite's name, so it cannot pass for another."""
    name = invited_name(store, token)
    if its_release != release():
        raise Forbidden(
            f"This worker cannot join, because it has gin-arena {quoted(its_release)} and the "
            f"arena has {quoted(release())}. Games could differ between the two. Install the "
            "arena's own, with the `pip` command on its site's Start page."
        )
    if not _PROCESS.fullmatch(process):
        raise ArenaError(f"The header {PROCESS_HEADER} must look like 412/9f0c.")
    return Worker(f"{PartKind.WORKER}@{name}/{process}", is_invited=True)
