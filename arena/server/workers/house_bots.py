"""A house bot's process, as a worker keeps it between matches."""

from dataclasses import dataclass

from arena.local.launch import launch
from arena.packaging.spec import BotSpec
from arena.seating.pipe import BotLog
from arena.seating.shared_bot import SharedBot


@dataclass
class _MatchLog:
    """A process has one log for life. This passes it on to the log of the match being played."""

    current: BotLog

    def printed(self, text: str) -> None:
        self.current.printed(text)

    def fault(self, text: str) -> None:
        self.current.fault(text)


class HouseBot:
    """Nothing passes from one match to the next, because each game has its own instance of the bot.

    It is trusted to rest when it is idle, and not to grow.
    """

    most_memory = 96 << 20
    is_restless = False

    def __init__(self, spec: BotSpec, log: BotLog) -> None:
        self._log = _MatchLog(log)
        self.shared = SharedBot(launch(spec, self._log))

    def review(self, games: int) -> int:
        return 0 if self.shared.supervisor.has_ended else 1

    def freeze(self) -> int:
        return self.most_memory

    def thaw(self) -> None:
        if self.shared.supervisor.has_ended:
            self.shared.supervisor.stop()  # it is started afresh

    def log_to(self, log: BotLog) -> None:
        self._log.current = log
