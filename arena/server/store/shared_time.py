"""The date and time by Redis's clock, which is the only one that the arena's parts believe."""

from google.protobuf.timestamp_pb2 import Timestamp

from arena.server.store.connection import Redis


class SharedTime:
    """Whatever is stored, or compared with a deadline, is timed here. Hosts need not agree."""

    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    def nanoseconds(self) -> int:
        seconds, microseconds = self._redis.time()
        return seconds * 10**9 + microseconds * 1000

    def seconds(self) -> float:
        return self.nanoseconds() / 1e9

    def stamp(self, field: Timestamp) -> None:
        field.FromNanoseconds(self.nanoseconds())
