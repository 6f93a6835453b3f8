"""The program that reads a replay from stdin and writes its analysis to stdout, both as JSON."""

import json
import sys
from contextlib import redirect_stdout

from arena.local.judge import analysed

if __name__ == "__main__":
    with redirect_stdout(sys.stderr):
        analysis = analysed(json.load(sys.stdin))
    json.dump(analysis, sys.stdout, separators=(",", ":"), allow_nan=False)
