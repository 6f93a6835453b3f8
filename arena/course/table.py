"""A roster's file as a header and rows of text, from CSV or from an Excel workbook."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import webencodings

from arena.course.workbook import read_sheet
from arena.errors import ArenaError

HEADER_WITHIN_LINES = 50

_ZIP_SIGNATURE = b"PK\x03\x04"
_OLD_EXCEL_SIGNATURE = b"\xd0\xcf\x11\xe0"  # a workbook with a password starts this way too
_JOINERS = "\u200c\u200d"  # invisible, but part of the spelling in Persian and in Indic scripts

Row = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""


@dataclass(frozen=True, slots=True)
class RosterTable:
    header_line: int
    headings: list[str]
    rows: Iterable[Row]
    notes: Sequence[str] = ()


def read_table(data: bytes, is_header: Callable[[list[str]], bool]) -> RosterTable:
    """The table under the first row that `is_header` accepts.

    If it accepts none, the widest row is taken as the header, so that a message can quote it.
    """
    if data.startswith(_OLD_EXCEL_SIGNATURE):
        raise ArenaError(
            "The roster is an Excel 97–2003 workbook, or has a password. Save it as .xlsx with "
            "no password, or as 'CSV UTF-8'."
        )
    tables = _in_workbook(data) if data.startswith(_ZIP_SIGNATURE) else _in_csv(data)
    widest = RosterTable(1, [], [])
    for table in tables:
        if is_header(table.headings):
            return table
        widest = max(widest, table, key=lambda each: sum(map(bool, each.headings)))
    return widest


def line_error(line: int, cause: str) -> ArenaError:
    return ArenaError(f"Line {line} of the roster {cause}.")


def _in_workbook(data: bytes) -> Iterator[RosterTable]:
    """The table that would follow from each row that could be the header."""
    sheet = read_sheet(data)
    rows = [(line, _tidied(cells)) for line, cells in sheet.rows]
    notes = [
        f"Only the sheet {sheet.title!r} was read, and not {title!r}." for title in sheet.others
    ]
    for index, (line, cells) in enumerate(rows[:HEADER_WITHIN_LINES]):
        yield RosterTable(line, cells, rows[index + 1 :], notes)


def _in_csv(data: bytes) -> Iterator[RosterTable]:
    """The table that would follow from each line that could be the header, with each delimiter."""
    try:
        # This reads UTF-8, and the UTF-16 with a byte order mark that Blackboard writes.
        text, _ = webencodings.decode(data, "utf-8", errors="strict")
    except UnicodeDecodeError as error:
        line = len(error.object[: error.start + 1].splitlines())
        raise line_error(line, "is not UTF-8 text: save the file as 'CSV UTF-8'") from None
    lines = io.StringIO(text, newline=None).readlines()
    for number, content in enumerate(lines[:HEADER_WITHIN_LINES], start=1):
        for delimiter in sorted(",;\t", key=content.count, reverse=True):
            try:
                cells = next(csv.reader([content], delimiter=delimiter, skipinitialspace=True))
            except csv.Error:
                continue  # no header has a cell too long for the csv module
            yield RosterTable(
                number, _tidied(cells), _csv_rows(lines, number, delimiter, len(cells))
            )


def _csv_rows(lines: list[str], header_line: int, delimiter: str, width: int) -> Iterator[Row]:
    # Strict, or a quote left open would silently swallow everyone after it.
    reader = csv.reader(
        lines[header_line:], delimiter=delimiter, skipinitialspace=True, strict=True
    )
    line = header_line + 1
    try:
        for cells in map(_tidied, reader):
            if any(cells[width:]):
                raise line_error(
                    line,
                    f"has more cells than the header: put quotes around text with {delimiter!r}",
                )
            yield line, cells
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        raise line_error(line, f"is not valid CSV ({error}): check its quotes") from None


def _tidied(cells: list[str]) -> list[str]:
    return [_tidied_cell(cell) for cell in cells]


def _tidied_cell(cell: str) -> str:
    """The text that a reader sees, without stray spaces and invisible marks."""
    if not cell.isascii():
        visible = (c for c in cell if c in _JOINERS or unicodedata.category(c) != "Cf")
        cell = unicodedata.normalize("NFC", "".join(visible))
    if formula := re.fullmatch(r'="(.*)"', cell):  # how some exports keep leading zeros in Excel
        cell = formula[1]
    return " ".join(cell.split())
