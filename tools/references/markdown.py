"""The pieces of Markdown that both references use."""

from collections.abc import Iterable, Sequence


def fence(language: str, code: str) -> str:
    return f"```{language}\n{code}\n```"


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Empty columns are left out, so with no rows there is no table."""
    columns = [column for column in zip(headings, *rows, strict=True) if any(column[1:])]
    lines = [_row(cells) for cells in zip(*columns, strict=True)]
    return "\n".join([lines[0], "|---" * len(columns) + "|", *lines[1:]]) if lines else ""


def joined(blocks: Iterable[str]) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"


def _row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in cells) + " |"
