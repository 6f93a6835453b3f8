"""Everything in a store as one stream, taken while play goes on, and the way back.

The tables are read at one instant. Games are only ever added, so they are read afterwards, and a
restore counts them in again: its standings always agree with its games.
"""

from collections.abc import Iterator
from typing import IO

from arena.errors import ArenaError
from arena.store import Store, items, keys
from arena.store.connection import Redis
from arena.store.games import Query
from arena.store.table import atomically
from arena.v1.storage_pb2 import Item, Row
from arena.v1.things_pb2 import Match

_TABLES = [keys.META, keys.MEMBERS, keys.TOKENS, keys.BOTS, keys.TRIALS, keys.LOGS]
_TABLES += [keys.COMPETITIONS, keys.RULINGS, keys.VOIDED]
_FILES = [keys.SOURCES, keys.BUILDS]
_TABLE_FAMILIES = (keys.versions(""), keys.entries(""), keys.history(""))
_OWN_ROWS = ((keys.META, b"format"), (keys.META, b"id"))


def back_up(store: Store) -> Iterator[bytes]:
    return items.encode(_items(store))


def restore(store: Store, file: IO[bytes]) -> int:
    """Returns the number of games. Nothing shows until the last step, which is atomic.

    Tokens that the store has already stay valid, so whoever restores is not locked out.
    """
    for item in items.decode(file, "The backup"):
        table = item.row.table
        if table and table not in _TABLES + _FILES and not table.startswith(_TABLE_FAMILIES):
            raise ArenaError("The backup holds a table that an arena does not have.")
    file.seek(0)
    _clear_play(store.redis)
    try:
        return _load(store, file)
    except BaseException:
        _clear_play(store.redis)
        raise


def _items(store: Store) -> Iterator[Item]:
    redis = store.redis
    competitions, tables, queues = _snapshot(store)
    for table, rows in tables.items():
        for key, value in rows.items():
            yield Item(row=Row(table=table, key=key, value=value))
    for table in _FILES:
        for key in redis.hkeys(table):
            if value := redis.hget(table, key):
                yield Item(row=Row(table=table, key=key, value=value))
    newest = int(tables[keys.META].get(b"matches", 0))
    for entry in store.games.stream(Query(), competitions, with_voided=True):
        if entry.match.id <= newest:
            yield Item(games=entry)
    for info in queues:
        yield Item(unfinished=Match.FromString(info))


def _snapshot(store: Store) -> tuple[list[str], dict[str, dict[bytes, bytes]], list[bytes]]:
    competitions: list[str] = []
    tables: list[str] = []

    def read(batch: Redis) -> None:
        competitions[:] = [competition.name for competition in store.competitions.all()]
        tables[:] = [*_TABLES, *(keys.versions(bot.name) for bot in store.bots.all())]
        tables.extend([*map(keys.entries, competitions), *map(keys.history, competitions)])
        batch.multi()
        for table in tables:
            batch.hgetall(table)
        for competition in competitions:
            batch.zrange(keys.queue(competition), 0, -1)

    found = store.redis.transaction(read, keys.COMPETITIONS, keys.BOTS)
    queues = [info for queue in found[len(tables) :] for info in queue]
    return competitions, dict(zip(tables, found, strict=False)), queues


def _load(store: Store, file: IO[bytes]) -> int:
    rows: list[Row] = []
    voided: set[int] = set()
    games = 0
    for item in items.decode(file, "The backup"):
        row = item.row
        if row.table in _FILES:
            store.redis.hset(row.table, row.key, row.value)
        elif row.table and (row.table, row.key) not in _OWN_ROWS:
            rows.append(row)
            voided.update([int(row.key)] if row.table == keys.VOIDED else [])
        elif item.HasField("games"):
            match = item.games.match
            store.matches.add([match], store.redis, queued=False)
            if match.id in voided:
                kept = {game.number: game.SerializeToString() for game in item.games.games}
                store.redis.hset(keys.games(match.id), mapping=kept)
            else:
                games += store.matches.record(match, None, item.games.games)
        elif item.HasField("unfinished") and store.matches.unplayed(item.unfinished):
            store.matches.add([item.unfinished], store.redis)

    def publish(batch: Redis) -> None:
        for row in rows:
            batch.hset(row.table, row.key, row.value)

    atomically(store.redis, publish)
    return games


def _clear_play(redis: Redis) -> None:
    for key in redis.scan_iter(f"{keys.PLAY}*", count=1000):
        redis.unlink(key)
    redis.unlink(*_FILES)
