"""How many tables a bot takes, so that it keeps its clock even if all of them ask at once."""

from math import inf

_MEMORY = 10_000  # decisions
_SHARE_OF_FREE_TIME = 0.4
# A few quick decisions prove little: most bots draw at once and think about the discard.
_DECISIONS_PER_TABLE = 4


class Pacer:
    def __init__(self, most_tables: float = inf) -> None:
        self.tables = 1
        self._most = most_tables
        self._decisions = 0.0
        self._seconds = 0.0
        self._earned = 0.0
        self._round_trip = inf

    def paced(self, decisions: int, seconds: float, move_time: float, charged: float) -> bool:
        """Count a batch of decisions, and say whether `tables` changed.

        `charged` is what the referee counted for a recent decision, or 0. It shows queues that the
        bot cannot see, as at a starved referee. Mere distance is no reason for fewer tables.
        """
        self._decisions += decisions
        self._seconds += seconds
        if self._decisions > _MEMORY:
            self._decisions /= 2
            self._seconds /= 2
        self._round_trip = min(self._round_trip, charged or inf)
        if charged > self._round_trip + move_time:
            self._earned = self.tables / 2
        else:
            self._earned += decisions / _DECISIONS_PER_TABLE
        affordable = move_time * _SHARE_OF_FREE_TIME * self._decisions / (self._seconds + 1e-9)
        tables = max(1, int(min(affordable, self._earned, self._most)))
        if abs(tables - self.tables) * 8 < self.tables and tables < self._most:
            return False
        changed, self.tables = tables != self.tables, tables
        return changed
