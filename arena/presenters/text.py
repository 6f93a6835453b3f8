"""Words that are plain in a terminal, and have links and badges on a page."""

import re
import shlex
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from html import escape
from urllib.parse import urlencode

from google.protobuf.timestamp_pb2 import Timestamp

from arena.course.times import write_time

_TONES = {
    **dict.fromkeys(("running", "current", "online", "pass"), "good"),
    **dict.fromkeys(("open", "paused", "benched", "borderline", "no entry"), "warn"),
    **dict.fromkeys(("failed its trial", "disqualified", "cancelled", "fail"), "bad"),
    **dict.fromkeys(("awaiting its trial", "draft, awaiting its trial"), "warn working"),
    **dict.fromkeys(("absent", "without a working version"), "warn"),
    "yours": "yours",
}
# As Timestamp.ToJsonString writes one. Between backticks is a command, which must stay as it is.
_STORED_TIME = re.compile(r"`[^`]*`|(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.\d+)?Z")
_TIME_IN_A_LOG = re.compile(r"(?<=^--- )(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d) UTC", re.MULTILINE)


class Text(str):
    """A string for which a template writes `html`.

    Whatever is made from it as from any string, by an f-string for one, is escaped again as usual.
    """

    __slots__ = ("html",)
    html: str

    def __new__(cls, plain: str, html: str) -> "Text":
        text = super().__new__(cls, plain)
        text.html = html
        return text

    def __html__(self) -> str:
        return self.html


def html_of(piece: object) -> str:
    return piece.html if isinstance(piece, Text) else escape(str(piece))


def joined(*pieces: str) -> Text:
    """
    >>> line = joined("<i> is ", badge("open"), only_on_a_page("!"))
    >>> line, line.html
    ('<i> is open', '&lt;i&gt; is <span class="badge warn">open</span>!')
    """
    return Text("".join(pieces), "".join(map(html_of, pieces)))


def only_on_a_page(*pieces: str) -> Text:
    return Text("", joined(*pieces).html)


def link(text: str, to: str, style: str = "name") -> Text:
    return Text(text, f'<a class="{style}" href="{escape(to)}">{escape(text)}</a>')


def small(text: str, style: str = "") -> Text:
    return Text(text, f'<small class="{style}">{html_of(text)}</small>')


def badge(state: str) -> Text:
    return Text(state, f'<span class="badge {_TONES.get(state, "")}">{escape(state)}</span>')


def when(moment: Timestamp | int, relative: bool = False) -> Text:
    """A page has UTC, until site.js writes local time, or if `relative` as in "3 days ago"."""
    at = (Timestamp(seconds=moment) if isinstance(moment, int) else moment).ToDatetime(UTC)
    attributes = f'datetime="{at:%Y-%m-%dT%H:%M:%S}Z"{" data-relative" * relative}'
    return Text(write_time(at), f"<time {attributes}>{at:%Y-%m-%d %H:%M} UTC</time>")


def with_times(sentence: str) -> Text:
    """A sentence from the arena, with each moment in it as `when` writes one.

    The arena cannot know its reader's zone, so it writes and stores moments in UTC.

    >>> with_times("It moved to 2027-05-01T21:59:00Z.").html
    'It moved to <time datetime="2027-05-01T21:59:00Z">2027-05-01 21:59 UTC</time>.'
    """
    return _localised(sentence, _STORED_TIME)


def log_with_times(log: str) -> Text:
    """Only the arena's own headings change, and nothing that the bot printed."""
    return _localised(log, _TIME_IN_A_LOG)


def _localised(text: str, pattern: re.Pattern[str]) -> Text:
    pieces: list[str] = []
    done = 0
    for found in pattern.finditer(text):
        with suppress(ValueError, OverflowError, OSError):  # it only looks like a time
            moment = int(datetime.fromisoformat(f"{found[1]}Z").timestamp())
            pieces += text[done : found.start()], when(moment)
            done = found.end()
    return joined(*pieces, text[done:])


def address(path: str, /, **query: object) -> str:
    given = urlencode({name: value for name, value in query.items() if value})
    return f"{path}?{given}" if given else path


def counted(number: int, thing: str) -> str:
    """
    >>> counted(1, "game"), counted(1200, "free day"), counted(2, "match")
    ('1 game', '1,200 free days', '2 matches')
    """
    ending = "" if number == 1 else "es" if thing.endswith("ch") else "s"
    return f"{number:,} {thing}{ending}"


def as_argument(path: object) -> str:
    """As it is typed in a command on this machine.

    >>> as_argument("games.jsonl"), as_argument("-1.jsonl")
    ('games.jsonl', './-1.jsonl')
    """
    word = f"./{path}" if str(path).startswith("-") else str(path)
    return subprocess.list2cmdline([word]) if sys.platform == "win32" else shlex.quote(word)


def first_few(names: Sequence[str], most: int) -> str:
    """
    >>> first_few(["a", "b", "c", "d"], 2), first_few(["a", "b"], 2)
    ('a, b and 2 more', 'a, b')
    """
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")
