"""The stated limits. docs/limits.md lists them; admins are exempt from those on teams."""

import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from arena.errors import OverLimit

DAY = 24 * 3600 * 10**9  # in nanoseconds
MOST_MEMBERS = 10_000
LARGEST_TEAM = 50
MOST_BOTS_PER_TEAM = 100  # these three are what the policy may allow
MOST_VERSIONS_PER_BOT = 1_000
MOST_MEGABYTES_PER_TEAM = 100_000
RETIRED_BOTS_A_DAY = 20  # these two leave rows behind, which no quota counts
VERSIONS_A_DAY = 1_000
SWEPT_WITHIN = DAY // 12  # the files of a retired version stay on the disk for so long
UNSWEPT_BYTES_PER_TEAM = 4 << 30
UPLOAD_TOKENS_PER_TEAM = 10
PENDING_UPLOADS_PER_TEAM = 3
CHALLENGES_A_DAY = 20
OPEN_CHALLENGES_PER_TEAM = 3
CHALLENGES_KEPT = 2_000
CHALLENGE_GAMES_KEPT = 50_000
MOST_ANALYSES_A_DAY = 1_000  # that the policy may allow a team
MOST_UPLOADS_A_DAY = 1_000  # and so is this
WAITING_ANALYSES_PER_TEAM = 20
WAITING_ANALYSES = 1_000
MATCHES_PER_BOT = 16
MOST_ENTRANTS = 1_000
LONGEST_REASON = 500
REQUESTS_PER_SECOND = 50
REQUEST_BURST = 300
TRANSFERS_PER_CALLER = 4


class Throttle:
    """Request rates and open transfers, for each caller of one process."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._repaid_at: dict[str, float] = {}
        self._transfers: Counter[str] = Counter()

    def admit(self, caller: str) -> None:
        now = time.monotonic()
        with self._lock:
            if len(self._repaid_at) > 10 * MOST_MEMBERS:
                self._repaid_at = {who: at for who, at in self._repaid_at.items() if at > now}
            repaid_at = max(self._repaid_at.get(caller, now), now) + 1 / REQUESTS_PER_SECOND
            if repaid_at - now > REQUEST_BURST / REQUESTS_PER_SECOND:
                raise OverLimit(
                    f"Too many requests have come from you. The limit is {REQUESTS_PER_SECOND} a "
                    "second, so wait a moment and try again."
                )
            self._repaid_at[caller] = repaid_at

    @contextmanager
    def transfer(self, caller: str) -> Iterator[None]:
        with self._lock:
            if self._transfers[caller] >= TRANSFERS_PER_CALLER:
                raise OverLimit(
                    f"You may have at most {TRANSFERS_PER_CALLER} uploads and downloads open at "
                    "once. Wait for one of them to end."
                )
            self._transfers[caller] += 1
        try:
            yield
        finally:
            with self._lock:
                self._transfers -= Counter([caller])
