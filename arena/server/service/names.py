"""Names are checked once, here, and trusted from then on."""

import re
import unicodedata

from arena.errors import ArenaError

LONGEST_NAME = 40
LONGEST_MEMBER_NAME = 100
LONGEST_DETAIL = 254
_NAME = re.compile(rf"[A-Za-z0-9][A-Za-z0-9_-]{{0,{LONGEST_NAME - 1}}}")


def checked_name(name: str, of: str) -> str:
    """A bot's or a competition's name, which also goes into keys, addresses and file names."""
    if not _NAME.fullmatch(name):
        raise ArenaError(
            f"{quoted(name)} cannot name a {of}: use up to {LONGEST_NAME} letters, digits, "
            "- and _, starting with a letter or a digit."
        )
    return name


def member_name(name: str) -> str:
    """The form in which a person's name is kept and looked up."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def checked_member_name(name: str, of: str = "member") -> str:
    name = member_name(name)
    if not 0 < len(name) <= LONGEST_MEMBER_NAME or not _is_printable(name):
        raise ArenaError(
            f"{quoted(name)} cannot name a {of}: use 1 to {LONGEST_MEMBER_NAME} printable "
            "characters."
        )
    return name


def checked_team_name(name: str) -> str:
    return checked_member_name(name, "team")


def checked_detail(text: str, what: str) -> str:
    """A roster id, an email address or the like. It may be empty."""
    text = member_name(text)
    if len(text) > LONGEST_DETAIL or not _is_printable(text or "none"):
        raise ArenaError(
            f"A member's {what} may have at most {LONGEST_DETAIL} printable characters."
        )
    return text


def _is_printable(text: str) -> bool:
    """Persian and the scripts of India are spelt with joiners, which show nothing themselves."""
    visible = text.replace("\u200c", "").replace("\u200d", "")
    return visible.isprintable() and bool(visible.strip())


def quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else f"{text[:60]}…")
