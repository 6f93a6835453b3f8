"""Keeping each ladder bot's rating over time."""

from arena.server.service.competitions import find_competition
from arena.server.service.ranking import ranking
from arena.server.store import Store
from arena.v1.things_pb2 import History

_MOST_POINTS = 120


def record_ratings(store: Store, ladder: str, only: str = "") -> None:
    """Add a point for each bot that has played since its last one, or for `only` that bot."""
    table = store.competitions.history(ladder)
    histories = table.items()
    with store.redis.pipeline() as batch:
        for row in ranking(store, find_competition(store, ladder), 2).standings:
            history = histories.get(row.bot.casefold(), History())
            last = [(point.version, point.games) for point in history.points[-1:]]
            if only in ("", row.bot) and row.games and last != [(row.version, row.games)]:
                point = history.points.add(version=row.version, games=row.games, rating=row.rating)
                point.low, point.high = row.low, row.high
                store.time.stamp(point.at)
                if len(history.points) > _MOST_POINTS:
                    _thin(history)
                table.put(row.bot, history, batch)
        batch.execute()


def _thin(history: History) -> None:
    """Drop the point that leaves the smallest gap, so that the rest span the whole time evenly."""
    times = [point.at.seconds for point in history.points]
    del history.points[min(range(1, len(times) - 1), key=lambda i: times[i + 1] - times[i - 1])]
