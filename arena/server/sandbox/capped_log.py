"""Keeps what one bot can put in its log within bounds."""

import threading
from collections.abc import Callable

from arena.seating.pipe import BotLog

LONGEST_LOG = 256 << 10


class CappedLog:
    """Printing and faults have an allowance each, so that no chatter hides a traceback."""

    def __init__(self, log: BotLog) -> None:
        self._lock = threading.Lock()
        self.begin(log)

    def begin(self, log: BotLog) -> None:
        """From now on it writes to `log`, with whole allowances."""
        with self._lock:
            self._log = log
            self._left = {"printing": LONGEST_LOG, "faults": LONGEST_LOG}

    def printed(self, text: str) -> None:
        self._keep("printing", text, self._log.printed)

    def fault(self, text: str) -> None:
        self._keep("faults", text, self._log.fault)

    def _keep(self, kind: str, text: str, write: Callable[[str], None]) -> None:
        with self._lock:
            left = self._left[kind]
            self._left[kind] -= len(text)
        if len(text) <= left:
            write(text)
        elif left >= 0:
            write(f"{text[:left]}\n[The rest of this run's {kind} is left out.]\n")
