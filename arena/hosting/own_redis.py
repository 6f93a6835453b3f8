"""A private Redis in the data folder: on a unix socket, syncing every write, evicting nothing."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from arena.errors import ArenaError

_SOCKET = "redis.sock"


def redis_command() -> list[str]:
    """To be run in the folder for its files."""
    server = shutil.which("redis-server") or shutil.which("valkey-server")
    if server is None:
        raise ArenaError(
            "redis-server is not installed: install it (apt install redis-server, or brew install "
            "redis), or set ARENA_REDIS_URL to a Redis elsewhere."
        )
    options = {
        "port": "0",
        "unixsocket": _SOCKET,
        "unixsocketperm": "700",
        "appendonly": "yes",
        "appendfsync": "always",
        "save": "",
        "maxmemory-policy": "noeviction",
        "logfile": "redis.log",
    }
    return [server, *(word for name, value in options.items() for word in (f"--{name}", value))]


@contextmanager
def redis_url(folder: Path) -> Iterator[str]:
    """Through a link, since a socket's path must be short and the folder's may not be."""
    with TemporaryDirectory(prefix="arena-", dir="/tmp") as short:
        link = Path(short, "redis")
        link.symlink_to(folder.resolve())
        yield f"unix://{quote(str(link / _SOCKET))}"
