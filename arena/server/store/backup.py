"""Everything in a store as one stream, taken while play goes on, and the way back.

The tables are read at one instant. Games and bots' files never change, so they are read afterwards.
A restore counts the games in again: its standings always agree with its games. It archives games
as it goes, so that it need not fit them all in Redis: those of a tournament that has ended at once,
and those of a segment at the row that follows them and names it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from itertools import chain, takewhile
from typing import IO

from arena.enums import LIVE_STATES, Kind, State
from arena.errors import ArenaError
from arena.server.scheduling.challenges import CHALLENGES
from arena.server.store import Store, items, keys
from arena.server.store.bots import all_files
from arena.server.store.commands import Pipeline
from arena.server.store.connection import Redis, stored_format
from arena.server.store.games import Query
from arena.server.store.migrations import migrate
from arena.server.store.old_uploads import OldUploads, old_zips
from arena.server.store.table import field
from arena.server.store.transactions import transaction
from arena.v1.files_pb2 import VersionFiles
from arena.v1.storage_pb2 import Item, Row
from arena.v1.things_pb2 import Competition, Match

_FAMILIES = tuple(f.prefix for f in keys.TABLES_OF_EACH_BOT + keys.TABLES_OF_EACH_COMPETITION)
_KNOWN_TABLES = {"", keys.SEGMENTS, *keys.TABLES, *keys.OLD_ZIPS}
_LEASE_SECONDS = 10


def _raise(error: ArenaError) -> None:
    raise error


def back_up(
    store: Store,
    if_unreadable: Callable[[ArenaError], None] = _raise,
    lacking: list[str] | None = None,
) -> Iterator[bytes]:
    """It is in the store's own format. `if_unreadable` hears of each file that is lost.

    A bot's lost file changes no result, so if there is a `lacking`, its versions go there instead.
    """
    return items.encode(_items(store, if_unreadable, lacking), stored_format(store.redis))


def restore(store: Store, file: IO[bytes]) -> int:
    """Returns the number of games. Nothing shows until the last step, which is atomic.

    Tokens that the store has already stay valid, so whoever restores is not locked out.
    """
    with replacing_contents(store) as is_ours:
        if not is_ours:
            raise ArenaError("Another restore is under way. Wait for it to end.")
        return _check_and_load(store, file)


def replacing_contents(store: Store) -> AbstractContextManager[bool]:
    """The one turn to restore or convert the store. It gives False if another process has it."""
    return store.lease(keys.RESTORING, _LEASE_SECONDS).held()


def _check_and_load(store: Store, file: IO[bytes]) -> int:
    tables = {item.row.table for item in items.decode(file, "The backup")}
    if not all(table.startswith(_FAMILIES) for table in tables - _KNOWN_TABLES):
        raise ArenaError("The backup holds a table that an arena does not have.")
    file.seek(0)
    _clear_play(store.redis)
    try:
        return _load(store, file)
    except BaseException:
        # Unless the last step did happen, and only its answer was lost.
        if not store.competitions.all():
            _clear_play(store.redis)
        raise


def _items(
    store: Store, if_unreadable: Callable[[ArenaError], None], lacking: list[str] | None
) -> Iterator[Item]:
    redis = store.redis
    tables, queues = _snapshot(store)
    for table, rows in tables.items():
        for key, value in rows.items():
            yield Item(row=Row(table=table, key=key, value=value))
    for table, key, zipped in old_zips(redis):
        yield Item(row=Row(table=table, key=key, value=zipped))
    holders = defaultdict(set)
    for player, value in tables[keys.FILES].items():
        for file in all_files(VersionFiles.FromString(value)):
            holders[file.sha256].add(player)
    for name in sorted(holders):
        try:
            yield from (Item(piece=piece) for piece in store.files.pieces(name))
        except ArenaError as error:
            if lacking is None:
                if_unreadable(error)
            else:
                lacking += map(bytes.decode, holders[name])
        yield Item(end_of_file=name)
    newest = int(tables[keys.META].get(b"matches", 0))
    unfinished = {match.id: match for match in map(Match.FromString, queues)}
    competitions = (store.competitions.read(*row) for row in tables[keys.COMPETITIONS].items())
    begun = [c.name for c in competitions if c.state != State.OPEN]
    segments, ids = store.games.whereabouts([*begun, CHALLENGES])
    for segment in segments:
        try:
            archived = store.archive.read(segment)
        except ArenaError as error:
            if_unreadable(error)
            continue
        for entry in archived:
            if entry.match.id <= newest:
                unfinished.pop(entry.match.id, None)
                yield Item(games=entry)
        yield Item(row=Row(table=keys.SEGMENTS, key=segment.file.encode()))
    for match_id in ids:
        try:
            if match_id <= newest:
                found = store.games.stream_match(Query(), match_id, set())
                yield from (Item(games=entry) for entry in found)
        except ArenaError as error:
            if_unreadable(error)
    yield from (Item(unfinished=match) for match in unfinished.values())


def _snapshot(store: Store) -> tuple[dict[str, dict[bytes, bytes]], list[bytes]]:
    """One MULTI reads them all, where a transaction would begin again at every change to any."""
    tables: list[str] = []

    def read(batch: Pipeline) -> None:
        competitions = [competition.name for competition in store.competitions.all()]
        bots = [bot.name for bot in store.bots.all()]
        tables[:] = keys.TABLES + [of(name) for of in keys.TABLES_OF_EACH_BOT for name in bots]
        tables.extend(of(name) for of in keys.TABLES_OF_EACH_COMPETITION for name in competitions)
        batch.multi()
        for table in tables:
            batch.hgetall(table)
        for competition in [*competitions, CHALLENGES]:
            batch.zrange(keys.queue(competition), 0, -1)

    found = store.guarded.transaction(read, keys.COMPETITIONS, keys.BOTS)
    queues = [info for queue in found[len(tables) :] for info in queue]
    return dict(zip(tables, found, strict=False)), queues


def _load(store: Store, file: IO[bytes]) -> int:
    rows: list[Row] = []
    to_archive: dict[int, None] = {}
    ended_tournaments: set[str] = set()
    deadlines: list[int] = []
    games, old_uploads = 0, OldUploads(store.files)
    for item in (rest := items.decode(file, "The backup")):
        row = item.row
        if item.piece or item.end_of_file:
            store.files.add(_pieces(chain([item], rest)))
        elif row.table in keys.OLD_ZIPS:
            old_uploads.unpack(row.table, row.key, row.value)
        elif row.table == keys.SEGMENTS:
            if matches := list(filter(None, map(store.games.whole_match, to_archive))):
                store.archive.take(matches)
            to_archive.clear()
        elif row.table and (row.table, row.key) != (keys.META, b"id"):
            rows.append(row)
            if row.table == keys.COMPETITIONS:
                if _is_ended_tournament(c := store.competitions.read(row.key, row.value)):
                    ended_tournaments.add(c.name)
                elif c.state == State.OPEN:
                    deadlines.append(c.deadline.ToNanoseconds())
        elif item.HasField("games"):
            match = item.games.match
            store.matches.add([match], queued=False)
            games += store.matches.restore(item.games)
            to_archive[match.id] = None
            if match.competition in ended_tournaments:
                sum(store.archive.take_games(match))
        elif item.HasField("unfinished") and store.matches.unplayed(item.unfinished):
            store.matches.add([item.unfinished])
    games -= _void_again(store, [int(row.key) for row in rows if row.table == keys.VOIDED])
    for player, files in old_uploads.rows.items():
        rows.append(Row(table=keys.FILES, key=field(player), value=files.SerializeToString()))
    now = store.time.nanoseconds()
    if any(deadline <= now for deadline in deadlines):  # first, or the scheduler would begin them
        store.bots.arrivals.uptime.note_restore(now)
    _publish(store, rows)
    migrate(store)  # the rows include the backup's format number
    return games


def _void_again(store: Store, ids: list[int]) -> int:
    """All at once, because a worker's may be thousands, and each search reads an archive file."""
    by_competition = defaultdict(list)
    for entry in store.games.whole_matches(ids):
        by_competition[entry.match.competition].append(entry.match)
    return sum(map(transaction(store.tallies.void), by_competition.values()))


def _pieces(rest: Iterator[Item]) -> Iterator[bytes]:
    return (item.piece for item in takewhile(lambda item: not item.end_of_file, rest))


@transaction
def _publish(store: Store, rows: list[Row]) -> None:
    last_match = int(store.guarded.hget(keys.META, "matches") or 0)
    for row in rows:
        # After a loss, ids beyond the backup's have been given out, and are not used again.
        if (row.table, row.key) != (keys.META, b"matches") or int(row.value) > last_match:
            store.guarded.hset(row.table, row.key, row.value)


def _is_ended_tournament(competition: Competition) -> bool:
    return competition.kind == Kind.TOURNAMENT and competition.state not in LIVE_STATES


def _clear_play(redis: Redis) -> None:
    for key in redis.scan_iter(f"{keys.PLAY}*", count=1000):
        redis.unlink(key)
    redis.unlink(keys.VOIDED, keys.CHALLENGES)
