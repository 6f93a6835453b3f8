"""The complete bots that the manual shows, as the files that a reader would save."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]

_BOT_CLASS = re.compile(r"^class \w+\((Bot|PolicyBot)\):", re.MULTILINE)


def manual_bots() -> Iterator[tuple[str, dict[str, str]]]:
    """Each bot's page, and its files by name."""
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
        for token in MarkdownIt().parse(page.read_text(encoding="utf-8")):
            if token.type == "fence" and (files := _files(token.info, token.content)):
                yield page.relative_to(ROOT).as_posix(), files


def _files(info: str, code: str) -> dict[str, str]:
    language = info.partition(" ")[0]
    if language == "js" and "process.stdin" in code:
        return {"bot.js": code, "bot.toml": 'runtime = "node"\nrun = ["node", "bot.js"]\n'}
    if language == "python" and _BOT_CLASS.search(code) and "from arena." in code:
        # What follows the class, such as a call that plays it, is no part of the bot.
        *_, last = (node for node in ast.parse(code).body if isinstance(node, ast.ClassDef))
        return {"bot.py": "".join(code.splitlines(keepends=True)[: last.end_lineno])}
    return {}
