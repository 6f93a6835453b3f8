"""What the bots did in one attempt at a match, as the worker reports it to the arena."""

import time
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress

from arena.competitions.thinking import milliseconds_by_seat
from arena.errors import Unavailable
from arena.server.desk.reports import note_timeouts
from arena.server.workers.desks import Desk
from arena.server.workers.gathered_log import GatheredLog
from arena.v1.desk_pb2 import Assignment, AttemptReport, BotReport, Timeouts
from referee import wire
from referee.seats import player_in
from referee.v1.game_pb2 import ENDING_TIMEOUT, GameRecord


def forfeiter(record: GameRecord) -> int | None:
    """The match's player, 0 or 1, who forfeited the game, if either did."""
    if not wire.ENDINGS[record.ending].is_forfeit:
        return None
    return player_in(1 - record.winner, record.number)


class AttendanceSheet:
    def __init__(self, desk: Desk, assigned: Assignment, logs: Sequence[GatheredLog]) -> None:
        self._desk, self._assigned, self._logs = desk, assigned, logs
        self._progressed_at = time.monotonic()
        dealt = len(assigned.unplayed)
        bots = [BotReport(showing=bot.showing, dealt=dealt) for bot in assigned.bots]
        self._report = AttemptReport(attempt=assigned.attempt, bots=bots)

    @property
    def has_absence(self) -> bool:
        return any(bot.absence for bot in self._report.bots)

    def note_all_ended(self, games: int) -> None:
        """Every game that was dealt has been played to its end."""
        for bot in self._report.bots:
            bot.dealt = games

    def note_progress(self) -> None:
        """An absence is counted from the last such moment."""
        self._progressed_at = time.monotonic()

    def note_absence(self, index: int, what: str, least_seconds: float) -> str:
        """Only a bot's first absence counts. Returns what it did then."""
        bot = self._report.bots[index]
        if not bot.absence:
            bot.absence = what
            bot.absent_seconds = max(time.monotonic() - self._progressed_at, least_seconds)
        return bot.absence

    def note_seats(self, referee: str, unseen: Sequence[int]) -> None:
        """The referee has closed the attempt, and these players never reached it."""
        self._report.referee = referee
        for index in unseen:
            self._report.bots[index].unseen = True

    def note_games_at_once(self, by_player: dict[int, int]) -> None:
        for index, games in by_player.items():
            self._report.bots[index].games_at_once = games

    def note_games(self, records: Sequence[GameRecord]) -> None:
        bots, timed_out = self._report.bots, set()
        self._report.games += len(records)
        self.note_progress()
        for record in records:
            if self._assigned.terms.most_games:
                for seat, milliseconds in enumerate(milliseconds_by_seat(record)):
                    bots[player_in(seat, record.number)].thinking_seconds += milliseconds / 1000
            if (loser := forfeiter(record)) is not None:
                bots[loser].forfeits += 1
                bots[loser].last_forfeit = record.reason
                game = f"{self._assigned.match.id}-{record.number}"
                self._logs[loser].fault(f"It forfeited game {game}: it {record.reason}.")
                if record.ending == ENDING_TIMEOUT:
                    bots[loser].timeouts.append(bisect_left(self._assigned.unplayed, record.number))
                    timed_out.add(loser)
        for index in timed_out:
            noted = Timeouts(attempt=self._assigned.attempt, player=index, so_far=bots[index])
            with suppress(Unavailable):  # the next note says it again
                self._desk.ask(note_timeouts, noted)

    def report(self, failure: str, excused: bool) -> AttemptReport:
        """With `excused`, no absence counts."""
        self._report.failure, self._report.excused = failure, excused
        for bot, log in zip(self._report.bots, self._logs, strict=True):
            bot.log = log.text()
        return self._report
