"""CSV that a spreadsheet reads as it was meant: numbers as numbers, and text as text."""

import csv
import io
import re
from collections.abc import Mapping, Sequence

_MONTH = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_NOT_READ_AS_TEXT = re.compile(
    rf"""
      \W.*                                            # =1+1, @x, -5, $5, #N/A, a leading space or '
    | true | false
    | \d (?: {_MONTH} | [\d\W] | [et] | [ap]m? )*+    # 007, 1e5, 3-4, 50%, 2pm, 1-Mar
    | (?: {_MONTH} ) \W* \d [\d\W]*                   # MAR1, sept-2
    """,
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_LOSSLESS = re.compile("[1-9][0-9]{0,10}")  # a longer number is shown as 1.2E+11


def to_csv(rows: Sequence[Mapping[str, object]], columns: Sequence[str]) -> str:
    """A header and then the rows; `None` is an empty cell.

    Text that a spreadsheet would run or convert gets one apostrophe in front, as does text that
    starts with an apostrophe. So dropping one leading apostrophe always gives the text back.
    """
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(guarded(column) for column in columns)
    writer.writerows([guarded(row[column], column) for column in columns] for row in rows)
    return output.getvalue()


def unguarded(cell: str) -> str:
    """A cell without the apostrophe that `to_csv` gave it. A name like 't Hooft keeps its own."""
    return cell[1:] if cell == guarded(cell[1:]) else cell


def guarded(value: object, column: str = "") -> object:
    if not isinstance(value, str) or not _NOT_READ_AS_TEXT.fullmatch(value):
        return value
    # A gradebook matches on the id, so it stays bare where it reads the same as a number.
    return value if column == "roster_id" and _LOSSLESS.fullmatch(value) else f"'{value}"
