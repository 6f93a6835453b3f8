"""Names that a reader could not tell apart, by Unicode's table of confusables (UTS 39)."""

import unicodedata
from collections.abc import Iterable
from functools import cache

from confusable_homoglyphs.confusables import confusables_data

from arena.server.service.names import quoted
from arena.v1.things_pb2 import Member

# Unicode calls these letters, marks or symbols, but they show nothing.
_BLANKS = ("VARIATION SELECTOR", "FILLER", "GRAPHEME JOINER", "VOWEL INHERENT", "PATTERN BLANK")


class TakenNames:
    """The names of the teams, and of the members, since a team of one goes by its member's."""

    def __init__(self, members: Iterable[Member]) -> None:
        self._taken: dict[str, tuple[str, bool]] = {}
        for member in members:
            self._taken |= dict.fromkeys(_looks(member.name), (member.name, False))
            if member.team:
                self.add_team(member.team)

    def add_team(self, name: str) -> None:
        self._taken |= dict.fromkeys(_looks(name), (name, True))

    def clash(self, name: str) -> str:
        """Why no one else can go by that name, or nothing if they can."""
        looks = _looks(name)
        if not all(looks):
            return "That name has no visible character."
        taken, is_team = next((self._taken[k] for k in looks if k in self._taken), ("", False))
        if not taken:
            return ""
        if taken.casefold() != name.casefold():
            whose = "team" if is_team else "member"
            return f"{quoted(name)} looks too like the name of the {whose} {quoted(taken)}."
        if is_team:
            return f"There is a team called {name} already."
        return f"{name} is a member's name."


def _looks(name: str) -> list[str]:
    """A capital I is both an i in another case and an l in another shape, so there are two."""
    return [_skeleton(_skeleton(text).casefold()) for text in (name, name.casefold())]


def _skeleton(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text).translate(_prototypes())
    return "".join(filter(_is_visible, unicodedata.normalize("NFKD", plain)))


@cache
def _is_visible(letter: str) -> bool:
    if letter.isspace() or unicodedata.category(letter) == "Cf":
        return False
    return not any(blank in unicodedata.name(letter, "") for blank in _BLANKS)


@cache
def _prototypes() -> dict[int, str]:
    """The library lists each pair both ways. The prototype is the one that others point to."""
    alike = {
        text.strip("\u200e"): [other["c"].strip("\u200e") for other in others]
        for text, others in confusables_data.items()
    }
    return {
        ord(letter): first
        for letter, (first, *more) in alike.items()
        if len(letter) == 1 and not more
        if len(alike[first]) > 1 or len(first) > 1 or first < letter
    }
