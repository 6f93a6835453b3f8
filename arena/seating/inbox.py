"""What the referee has said to a bot that has not been told yet."""

import threading
from collections.abc import Callable

from referee.v1 import referee_pb2 as pb


class Inbox:
    """Frames merge into one until the bot `can_hear` it, since a write costs as much as many moves.

    It is safe from any thread. Call `look_again` when the bot may have become able to.
    """

    def __init__(self, can_hear: Callable[[pb.RefereeFrame], bool]) -> None:
        self.is_over = False
        """No more will come."""
        self._can_hear = can_hear
        self._changed = threading.Condition()
        self._frame: pb.RefereeFrame | None = None
        self._error: Exception | None = None

    def put(self, serialised: bytes) -> None:
        with self._changed:
            if self._frame is None:
                self._frame = pb.RefereeFrame()
            self._frame.MergeFromString(serialised)
            self.is_over |= self._frame.HasField("match_end")
            if self._is_due():
                self._changed.notify()

    def close(self, error: Exception | None = None) -> None:
        with self._changed:
            self.is_over, self._error = True, self._error or error
            self.look_again()

    def look_again(self) -> None:
        with self._changed:
            if self._is_due():
                self._changed.notify()

    def wait(self) -> bool:
        """Until there is a frame to take, or else none will come. It raises the closer's error."""
        with self._changed:
            self._changed.wait_for(self._is_due)
            if self._error:
                raise self._error
            return self._frame is not None

    def take(self) -> pb.RefereeFrame:
        with self._changed:
            frame, self._frame = self._frame, None
        assert frame is not None
        return frame

    def _is_due(self) -> bool:
        return self.is_over or (self._frame is not None and self._can_hear(self._frame))
