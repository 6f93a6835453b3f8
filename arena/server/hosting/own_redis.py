"""A private Redis in the data folder: on a unix socket, syncing every write, evicting nothing."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from arena.errors import ArenaError
from arena.server.hosting.scratch import scratch_folder

_SOCKET = "redis.sock"
# Redis takes the shell's place, and a child ends the group that Redis leads once stdin closes.
_UNTIL_ORPHANED = 'exec 3<&0; (read -r _ <&3; kill -TERM -$$) & exec "$@"'
_ANY_LOCALE = "export LC_ALL=C"  # from 7.2 on, Redis exits if LANG names one that is not installed


def redis_command() -> list[str]:
    """To be run in the folder for its files, in a session of its own, with a pipe for stdin."""
    server = shutil.which("redis-server") or shutil.which("valkey-server")
    if server is None:
        raise ArenaError(
            "redis-server is not installed. Install it (apt install redis-server, or brew install "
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
    flags = [word for name, value in options.items() for word in (f"--{name}", value)]
    return ["/bin/sh", "-c", f"{_ANY_LOCALE}; {_UNTIL_ORPHANED}", "sh", server, *flags]


@contextmanager
def redis_url(folder: Path) -> Iterator[str]:
    """Through a link, since a socket's path must be short and the folder's may not be."""
    with scratch_folder("/tmp") as short:
        link = short / "redis"
        link.symlink_to(folder.resolve())
        yield f"unix://{quote(str(link / _SOCKET))}"
