"""House bots' processes, kept between matches because starting one costs more than a match."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from arena.local.launch import launch
from arena.packaging.spec import BotSpec
from arena.seating.pipe import BotLog
from arena.seating.supervisor import BotSupervisor

IDLE_SECONDS = 120.0


@dataclass
class _MatchLog:
    """A process has one log for life. This passes it on to the log of the match being played."""

    current: BotLog

    def printed(self, text: str) -> None:
        self.current.printed(text)

    def fault(self, text: str) -> None:
        self.current.fault(text)


@dataclass(eq=False)
class HouseBot:
    source: Path
    supervisor: BotSupervisor
    log: _MatchLog
    idle_since: float = 0.0


class HouseBots:
    """It keeps at most `most_idle` processes that are in no match. It is safe from any thread.

    Nothing passes from one match to the next, because each game has its own instance of the bot.
    """

    def __init__(self, most_idle: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._most_idle, self._clock = most_idle, clock
        self._idle: list[HouseBot] = []  # oldest first
        self._lock = threading.Lock()

    def take(self, spec: BotSpec, log: BotLog) -> HouseBot:
        """A process that is ready, or else one that has yet to be started."""
        self.close_unwanted()
        with self._lock:
            # The newest, so that those which are seldom needed grow old and are closed.
            for bot in reversed(self._idle):
                if bot.source == spec.source:
                    self._idle.remove(bot)
                    bot.log.current = log
                    return bot
        own_log = _MatchLog(log)
        return HouseBot(spec.source, launch(spec, own_log), own_log)

    def give_back(self, bot: HouseBot) -> None:
        """It must have been closed, or else have left its seat and be in no thread's hands."""
        with self._lock:
            bot.idle_since = self._clock()
            self._idle.append(bot)
        self.close_unwanted()

    def close_unwanted(self) -> None:
        """Those that have died, have been idle for long, or are too many."""
        with self._lock:
            since = self._clock() - IDLE_SECONDS
            usable = [b for b in self._idle if b.idle_since > since and not b.supervisor.has_ended]
            kept = usable[max(len(usable) - self._most_idle, 0) :]
            unwanted, self._idle = [bot for bot in self._idle if bot not in kept], kept
        for bot in unwanted:
            bot.supervisor.close()

    def close(self) -> None:
        self._most_idle = 0
        self.close_unwanted()
