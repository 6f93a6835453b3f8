"""A roster's file as a header and rows of text, from CSV or from an Excel workbook."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import webencodings

from arena.course.workbook import MAX_SHEETS, Sheet, read_sheets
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
    hidden_lines: Collection[int] = ()
    sheets: Sequence[str] = ()  # a workbook's, with this table's own first


_EMPTY = RosterTable(1, [], [])


def read_table(data: bytes, known_headings: Callable[[list[str]], float]) -> RosterTable:
    """The table under the row that is most like a header, on the first sheet with a likely one.

    `known_headings` counts those of a row, and gives 0 if it cannot be the header. If no row can,
    the widest is taken, so that a message can quote it.
    """
    if data.startswith(_OLD_EXCEL_SIGNATURE):
        raise ArenaError(
            "The roster is an Excel 97–2003 workbook, or has a password. Save it as .xlsx with "
            "no password, or as 'CSV UTF-8'."
        )
    is_workbook = data.startswith(_ZIP_SIGNATURE)
    doubtful = []
    for tables in map(_in_sheet, read_sheets(data)) if is_workbook else [_in_csv(data)]:
        table = _under_the_header(tables, known_headings)
        # A cover sheet's "Name: Games 101" has one known heading, beside text that is none.
        if known_headings(table.headings) > (_width(table) > 1):
            return table
        doubtful.append(table)
    return max(doubtful, key=lambda t: (known_headings(t.headings), _width(t)), default=_EMPTY)


def line_error(line: int, cause: str) -> ArenaError:
    return ArenaError(f"Line {line} of the roster {cause}.")


def _under_the_header(
    tables: Iterable[RosterTable], known_headings: Callable[[list[str]], float]
) -> RosterTable:
    best, most, widest = _EMPTY, 0.0, _EMPTY
    for table in tables:
        widest = max(widest, table, key=_width)
        if (known := known_headings(table.headings)) <= most:
            continue
        if most and table.header_line > best.header_line:
            note = f"Line {table.header_line} has the headings, so nothing above it was read."
            table = replace(table, notes=[*table.notes, note])
        best, most = table, known
        if known > max(_width(table) - 1, 1):  # a title has words that are no headings
            break
    return best if most else widest


def _width(table: RosterTable) -> int:
    return sum(map(bool, table.headings))


def _in_sheet(sheet: Sheet) -> Iterator[RosterTable]:
    """The table that would follow from each row that could be the header."""
    rows = [(line, _tidied(cells)) for line, cells in sheet.rows]
    others = ", ".join(map(repr, sheet.others[:MAX_SHEETS]))
    notes = [f"Only the sheet {sheet.title!r} was read, and not {others}."] if others else []
    sheets = [sheet.title, *sheet.others]
    for index, (line, cells) in enumerate(rows[:HEADER_WITHIN_LINES]):
        yield RosterTable(line, cells, rows[index + 1 :], notes, sheet.hidden_rows, sheets)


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
