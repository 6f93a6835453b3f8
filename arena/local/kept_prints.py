"""What the bots of a local run print, kept with its move for the replays. It is all bounded."""

import threading
from collections import Counter
from collections.abc import Iterable

from arena.replays.format import MatchFacts, Printed
from arena.sdk.printing import TAGGED_LINE, LineTagger, Listener
from arena.seating.pipe import BotLog
from arena.terminal import remark
from referee.seats import seat_of

# In characters. The first two are for each bot.
MOST_FOR_A_MOVE = 2_000
MOST_FOR_A_GAME = 50_000
MOST_FOR_A_RUN = 20_000_000
_OVERHEAD = 50  # of each move's entry, in a replay's JSON
_CUT = "\n… (the replay keeps no more of this)"


class KeptPrints:
    """Fills in the `printed` of these matches, from which their replays are made."""

    def __init__(self, matches: Iterable[MatchFacts]) -> None:
        self._matches = {match.id: match for match in matches}
        self._lock = threading.Lock()
        self._kept = 0
        self._kept_by_game: Counter[tuple[str, int, int]] = Counter()

    def listener(self, bot: str) -> Listener:
        """For `tagging_prints`, where this is the only bot in the process."""
        log, tagger = KeepingLog(None, self, bot), LineTagger()
        return lambda moment, text: log.printed(tagger.tagged(text, moment.tag))

    def add(self, bot: str, line: str) -> None:
        """A line without the tag of one of the bot's games is passed over."""
        found = TAGGED_LINE.match(line) if self._kept < MOST_FOR_A_RUN else None
        if not (found and (match := self._matches.get(found[1]))):
            return
        number, hand, move = map(int, found.groups()[1:4])
        seat = seat_of(int(match.players[1]["name"] == bot), number)
        with self._lock:
            if (room := MOST_FOR_A_GAME - self._kept_by_game[match.id, number, seat]) <= 0:
                return
            entries = match.printed.setdefault(number, {})
            new = Printed(seat=seat, hand=hand, move=move, text="")
            entry = entries.setdefault((hand, move, seat), new)
            before, text = entry["text"], found[5].rstrip("\r")
            if before.endswith(_CUT):
                return
            overhead = _OVERHEAD if entry is new else 0
            text = text if entry is new else f"{before}\n{text}"
            most = max(min(MOST_FOR_A_MOVE, len(before) + room - overhead), 0)
            entry["text"] = text if len(text) < most else text[:most] + _CUT
            added = len(entry["text"]) - len(before) + overhead
            self._kept_by_game[match.id, number, seat] += added
            self._kept += added
            if self._kept - added < MOST_FOR_A_RUN <= self._kept:
                remark("The bots have printed so much that later replays will not include it.")


class KeepingLog:
    """The log of one process of the bot with this name. It passes everything on to `log`."""

    def __init__(self, log: BotLog | None, kept: KeptPrints, bot: str) -> None:
        self._log, self._kept, self._bot = log, kept, bot
        self._partial = ""

    def printed(self, text: str) -> None:
        *lines, self._partial = (self._partial[: 2 * MOST_FOR_A_MOVE] + text).split("\n")
        for line in lines:
            self._kept.add(self._bot, line)
        if self._log:
            self._log.printed(text)

    def fault(self, text: str) -> None:
        if self._log:
            self._log.fault(text)
