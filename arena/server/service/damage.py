"""Lists that draw on many competitions leave out one that is damaged, and show the rest."""

import logging
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from arena.errors import ArenaError
from arena.server.store.connection import explained
from arena.v1.things_pb2 import Competition

T = TypeVar("T")

log = logging.getLogger(__name__)
_reported: set[str] = set()


def each_readable(
    competitions: Iterable[Competition], read: Callable[[Competition], T]
) -> Iterator[tuple[Competition, T]]:
    """Only for showing things. Nothing may be decided or stored on what is left."""
    for competition in competitions:
        try:
            with explained():
                found = read(competition)
        except ArenaError:
            raise
        except Exception:
            if competition.name not in _reported:
                _reported.add(competition.name)
                log.exception("%s is damaged, so lists leave it out.", competition.name)
        else:
            yield competition, found
