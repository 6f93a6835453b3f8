"""What the referee has said to a bot that has not been told yet."""

import threading
from collections.abc import Callable

from referee.v1 import referee_pb2 as pb


class Inbox:
    """Frames merge into one until the bot `can_hear`, since a write costs as much as many moves.

    It is safe from any thread. Call `look_again` when the bot may have become able to.
    """

    def __init__(self, can_hear: Callable[[], bool]) -> None:
        self.is_over = False
        """No more will come, so what is left waits for nothing."""
        self._can_hear = can_hear
        self._changed = threading.Condition(threading.Lock())
        self._frames: list[bytes] = []
        self._error: Exception | None = None

    def put(self, serialised: bytes, is_last: bool = False) -> None:
        with self._changed:
            self._frames.append(serialised)
            self.is_over |= is_last
            if (is_last or len(self._frames) == 1) and self._is_due():
                self._changed.notify()

    def close(self, error: Exception | None = None) -> None:
        with self._changed:
            self.is_over, self._error = True, self._error or error
            self._changed.notify()

    def look_again(self) -> None:
        with self._changed:
            if self._is_due():
                self._changed.notify()

    def take(self) -> pb.RefereeFrame | None:
        """Wait for the next frame. None if there will be no more. It raises the closer's error."""
        with self._changed:
            self._changed.wait_for(self._is_due)
            if self._error:
                raise self._error
            frames, self._frames = self._frames, []
        return pb.RefereeFrame.FromString(b"".join(frames)) if frames else None

    def _is_due(self) -> bool:
        return self.is_over or (bool(self._frames) and self._can_hear())
