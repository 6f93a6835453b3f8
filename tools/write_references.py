"""Writes docs/commands.md and docs/api.md from the code. With --check, it only compares them."""

import argparse
import sys
from pathlib import Path

from tools.references import api, commands

DOCS = Path(__file__).parents[1] / "docs"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="Fail if a page is out of date.")
    check = parser.parse_args().check
    for name, text in {"commands.md": commands.page(), "api.md": api.page()}.items():
        if not check:
            (DOCS / name).write_text(text, encoding="utf-8", newline="\n")
        elif (DOCS / name).read_text(encoding="utf-8") != text:
            sys.exit(f"docs/{name} no longer matches the code. Run `make docs` to write it again.")


if __name__ == "__main__":
    main()
