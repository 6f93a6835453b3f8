"""An organiser's class list, as a spreadsheet saves it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from arena.competitions.export import unguarded
from arena.errors import ArenaError, OverLimit

MAX_BYTES = 1_000_000
MAX_ENTRIES = 5_000
HEADER_WITHIN_LINES = 50

# Compared without case, spaces or punctuation. Where a roster has several, the earliest here wins.
_NAME_HEADINGS = ("name", "fullname", "studentname")
_FIRST_NAME_HEADINGS = ("firstname", "givenname", "forename", "name")
_LAST_NAME_HEADINGS = ("lastname", "surname", "familyname")
_ID_HEADINGS = (
    "rosterid",
    "studentid",
    "studentnumber",
    "studentno",
    "idnumber",
    "sisuserid",
    "sisid",
    "sid",
    "matriculationnumber",
    "memberid",
    "id",
    "userid",
)


@dataclass(frozen=True, slots=True)
class RosterEntry:
    """`roster_id` is text, so 007 keeps its zeros; it is empty if the roster gives none."""

    name: str
    roster_id: str = ""


def read_roster(data: bytes) -> list[RosterEntry]:
    """Everyone in a UTF-8 CSV file with names and perhaps an id column, in its order."""
    lines = _lines(data)
    header_line, delimiter, headings = _find_header(lines)
    name_columns = _name_columns(headings, header_line)
    id_column = _column(headings, _ID_HEADINGS, header_line)

    entries: list[RosterEntry] = []
    first_lines: dict[tuple[str, str], int] = {}
    for line, cells in _rows(lines, header_line, delimiter):
        if not any(cells) or [_heading(cell) for cell in cells] == headings:
            continue
        if len(entries) == MAX_ENTRIES:
            raise OverLimit(f"Line {line} of the roster is past the limit of {MAX_ENTRIES:,} rows.")
        if any(cells[len(headings) :]):
            raise _fault(
                line, f"has more cells than the header: put quotes around text with {delimiter!r}"
            )
        cells += [""] * len(headings)
        name = unguarded(" ".join(cells[column] for column in name_columns).strip())
        roster_id = "" if id_column is None else unguarded(cells[id_column])
        if not any(character.isalnum() for character in name):
            raise _fault(line, "has no name")
        for kind, value in (("name", name), ("id", roster_id)):
            if any(unicodedata.category(character) == "Cc" for character in value):
                raise _fault(line, f"has a control character in the {kind} {value!r}")
            first = first_lines.setdefault((kind, value.casefold()), line)
            if value and first != line:
                raise _fault(line, f"repeats the {kind} {value!r} from line {first}")
        entries.append(RosterEntry(name, roster_id))
    if not entries:
        raise _fault(header_line, "is a header with no one below it")
    return entries


def newcomers(listed: Sequence[RosterEntry], members: Sequence[RosterEntry]) -> list[RosterEntry]:
    """Those who are not members yet. A name and an id that disagree are for a person to settle."""
    by_name = {member.name.casefold(): member for member in members}
    by_id = {member.roster_id: member for member in members if member.roster_id}
    new = []
    for entry in listed:
        if known := by_name.get(entry.name.casefold()):
            if entry.roster_id not in ("", known.roster_id):
                raise ArenaError(
                    f"The roster gives {entry.name} the id {entry.roster_id!r}, but that member "
                    f"has {known.roster_id!r}. Correct the roster, or use `arena admin member "
                    "set-id`; two people need names that differ."
                )
        elif known := by_id.get(entry.roster_id):
            raise ArenaError(
                f"The roster gives the id {entry.roster_id!r} to {entry.name}, but it is "
                f"{known.name}'s. If they are one person, use that name in the roster."
            )
        else:
            new.append(entry)
    return new


def _lines(data: bytes) -> list[str]:
    if len(data) > MAX_BYTES:
        raise OverLimit(f"The roster is larger than the limit of {MAX_BYTES // 1_000_000} MB.")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = len(error.object[: error.start + 1].splitlines())
        raise _fault(line, "is not UTF-8 text: save the file as 'CSV UTF-8'") from None
    return io.StringIO(unicodedata.normalize("NFC", text), newline=None).readlines()


def _find_header(lines: list[str]) -> tuple[int, str, list[str]]:
    """The first line with a name heading: its number, its delimiter and its headings."""
    for number, line in enumerate(lines[:HEADER_WITHIN_LINES], start=1):
        for delimiter in sorted(",;\t", key=line.count, reverse=True):
            headings = [_heading(cell) for cell in _split(line, delimiter)]
            if _name_columns(headings, number):
                return number, delimiter, headings
    raise ArenaError(
        "The roster has no 'name' column: line 1 should be a header such as 'name,id'."
    )


def _split(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return []  # no header has a cell too long for the csv module


def _heading(cell: str) -> str:
    return re.sub(r"[\W_]", "", re.sub(r"student ?#", "studentno", cell.casefold()))


def _name_columns(headings: list[str], header_line: int) -> list[int]:
    """A first and a last name where the roster has both, or else its one name."""
    first = _column(headings, _FIRST_NAME_HEADINGS, header_line)
    last = _column(headings, _LAST_NAME_HEADINGS, header_line)
    if first is not None and last is not None:
        return [first, last]
    whole = _column(headings, _NAME_HEADINGS, header_line)
    return [] if whole is None else [whole]


def _column(headings: list[str], wanted: tuple[str, ...], header_line: int) -> int | None:
    for heading in wanted:
        if headings.count(heading) > 1:
            raise _fault(header_line, f"has more than one {heading!r} column")
        if heading in headings:
            return headings.index(heading)
    return None


def _rows(lines: list[str], header_line: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """The rows below the header, each with the line it starts on, and its cells trimmed."""
    # Strict, or a quote left open would silently swallow everyone after it.
    reader = csv.reader(
        lines[header_line:], delimiter=delimiter, skipinitialspace=True, strict=True
    )
    line = header_line + 1
    try:
        for cells in reader:
            yield line, [" ".join(cell.split()) for cell in cells]
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        raise _fault(line, f"is not valid CSV ({error}): check its quotes") from None


def _fault(line: int, cause: str) -> ArenaError:
    return ArenaError(f"Line {line} of the roster {cause}.")
