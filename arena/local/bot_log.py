"""A local bot's log: the start of it on the terminal, and all of it in a file if asked."""

import threading
import time
from collections import deque
from pathlib import Path

from arena.files import explaining_write_errors
from arena.terminal import remark

_LINES_SHOWN = 100
_FAULTS_SHOWN = 5  # in _FAULT_SECONDS, so that `arena connect` still reports them after a week
_FAULT_SECONDS = 600


class TerminalLog:
    def __init__(self, name: str, folder: Path | None = None) -> None:
        self._name = name
        self._lock = threading.Lock()
        self._partial = ""
        self._lines_shown = 0
        self._faults: deque[tuple[float, str]] = deque()  # those shown lately, and when
        self._file = folder.absolute() / f"{name}.log" if folder else None
        if self._file:
            with explaining_write_errors(self._file):
                self._file.parent.mkdir(parents=True, exist_ok=True)
                self._file.write_bytes(b"")

    def printed(self, text: str) -> None:
        with self._lock:
            if self._keep(text) or self._lines_shown >= _LINES_SHOWN:
                return
            *lines, self._partial = (self._partial[:1000] + text).split("\n")
            for line in lines[: _LINES_SHOWN - self._lines_shown]:
                remark(f"[{self._name}] {line[:1000]}")
            self._lines_shown += len(lines)
            if self._lines_shown >= _LINES_SHOWN:
                remark(
                    f"[{self._name}] Further lines are not shown. To keep them all, add --logs DIR."
                )

    def fault(self, text: str) -> None:
        with self._lock:
            self._keep(text + "\n")
            now, faults = time.monotonic(), self._faults
            while faults and now - faults[0][0] > _FAULT_SECONDS:
                faults.popleft()
            if len(faults) < _FAULTS_SHOWN and all(text != shown for _, shown in faults):
                faults.append((now, text))
                remark(f"[{self._name}] {text}")

    def _keep(self, text: str) -> bool:
        try:
            if self._file:
                with self._file.open("a", encoding="utf-8", errors="replace") as file:
                    file.write(text)
        except OSError as error:
            remark(f"Cannot write {self._file}: {error.strerror}. The log goes on here instead.")
            self._file = None
        return self._file is not None
