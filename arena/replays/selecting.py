"""Finding a bot in replays by the name that a user gives."""

from collections.abc import Iterable, Iterator

from arena.errors import NotFound
from arena.replays.format import Replay

_NAMES_LISTED = 20


def seats_named(replay: Replay, name: str) -> list[int]:
    """`mine` is any version of that bot, and `mine@2`, or `mine v2` as it is shown, only one."""
    return [
        seat
        for seat, player in enumerate(replay["players"])
        if name in (own := player["name"], *(f"{own}{at}{player['version']}" for at in ("@", " v")))
    ]


def played_by(name: str, replays: Iterable[Replay]) -> Iterator[Replay]:
    """Raises NotFound at the end if there were games, and it played none of them."""
    others: set[str] = set()
    played = False
    for replay in replays:
        others.update(player["name"] for player in replay["players"])
        if seats_named(replay, name):
            played = True
            yield replay
    if others and not played:
        known = ", ".join(sorted(others)[:_NAMES_LISTED])
        raise NotFound(f"No game there was played by {name}. The bots are {known}.")


def lost_by(name: str, replays: Iterable[Replay]) -> Iterator[Replay]:
    """Raises NotFound at the end if there was none."""
    played = lost = False
    for replay in played_by(name, replays):
        played = True
        if replay["winner"] is not None and 1 - replay["winner"] in seats_named(replay, name):
            lost = True
            yield replay
    if played and not lost:
        raise NotFound(f"{name} lost none of those games.")
