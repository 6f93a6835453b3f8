"""Settings that people type into TOML, with the mistakes named."""

import io
import re
import tomllib
from collections.abc import Collection, Mapping
from difflib import get_close_matches

from arena.errors import ArenaError

LARGEST_FILE = 64 << 10
_MOST_KEY_PARTS = 16  # tomllib's time and memory grow with the square of their number
_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_LONG_KEY = re.compile(rf"(?:\.[ \t]*+{_KEY_PART}[ \t]*+){{{_MOST_KEY_PARTS}}}")
_ADVICE = 'Write each line as key = "text", in straight quotes, with / between folders.'


def parse_toml(data: bytes, filename: str, advice: str = _ADVICE) -> dict[str, object]:
    """`advice` follows a syntax error, and says what the file should look like."""
    if len(data) > LARGEST_FILE:
        raise ArenaError(f"{filename} is over the limit of {LARGEST_FILE >> 10} KiB.")
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()
    except UnicodeDecodeError:
        raise ArenaError(
            f"{filename} is not UTF-8 text. Open it in your editor, and save it as UTF-8."
        ) from None
    text = text.replace("\N{NO-BREAK SPACE}", " ")  # pasted from a web page, and invisible
    if long_key := _LONG_KEY.search(text):
        line = text.count("\n", 0, long_key.start()) + 1
        raise ArenaError(
            f"{filename}, line {line} joins more than {_MOST_KEY_PARTS} names with dots. {advice}"
        )
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise ArenaError(f"{filename} is not TOML: {error}. {advice}") from None


def normalised_keys(table: Mapping[str, object], where: str) -> dict[str, object]:
    """The table with its keys in lower case, and with underscores for their hyphens."""
    normalised: dict[str, object] = {}
    for typed, value in table.items():
        key = typed.strip().lower().replace("-", "_")
        if key in normalised:
            raise ArenaError(f"{where} gives {key[:40]} twice. Remove one of the two.")
        normalised[key] = value
    return normalised


def known_keys(table: Mapping[str, object], keys: Collection[str], where: str) -> dict[str, object]:
    """The table with its keys normalised. A key that is not among `keys` is refused."""
    normalised = normalised_keys(table, where)
    for typed, key in zip(table, normalised, strict=True):
        if key not in keys:
            close = get_close_matches(key[:40], keys, 1)
            advice = f"did you mean {close[0]}?" if close else f"the keys are {', '.join(keys)}."
            raise ArenaError(f"{where} has an unknown key {typed[:40]!r}; {advice}")
    return normalised
