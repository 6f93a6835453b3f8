"""Keeps Redis bounded: a ladder's oldest games move to the archive."""

from arena.store import Store
from arena.v1.things_pb2 import MatchGames
from arena.words import Kind

_SEGMENT_GAMES = 2_000


def archive_old_games(store: Store, keep: int) -> int:
    """Move one file's worth from each ladder that has well over `keep`. Returns how many moved."""
    moved = 0
    for ladder in (c.name for c in store.competitions.all() if c.kind == Kind.LADDER):
        totals = store.tallies.totals(ladder)
        size = min(_SEGMENT_GAMES, keep)
        if totals.games - totals.archived >= keep + size and store.live.mark("archiving", 120):
            try:
                if matches := _oldest_ended_matches(store, ladder, size):
                    store.archive.take(matches)
                    moved += sum(len(entry.games) for entry in matches)
            finally:
                store.live.unmark("archiving")
    return moved


def _oldest_ended_matches(store: Store, ladder: str, games: int) -> list[MatchGames]:
    oldest = store.games.oldest_matches(ladder, _SEGMENT_GAMES)
    unfinished = {m.id for m in store.matches.unfinished(ladder) + store.matches.running()}
    matches = []
    for match_id in oldest:
        if (
            games > 0
            and match_id not in unfinished
            and (entry := store.games.whole_match(match_id))
        ):
            matches.append(entry)
            games -= len(entry.games)
    return matches
