"""What a hosted bot prints and does wrong, until it is saved for its owner."""

import threading

from arena.server.store.bots import LOG_BYTES


class GatheredLog:
    """A flood of printing cannot push a fault out."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._printed = ""
        self._faults: dict[str, None] = {}

    def printed(self, text: str) -> None:
        with self._lock:
            self._printed = (self._printed + text)[-LOG_BYTES // 4 :]

    def fault(self, text: str) -> None:
        with self._lock:
            if len(self._faults) < 10:
                self._faults[text[-LOG_BYTES // 16 :]] = None

    def text(self) -> str:
        with self._lock:
            return "\n".join(filter(None, [self._printed.rstrip("\n"), *self._faults]))
