import os
import sys

# `python -m` searches the working folder first, where a bot's random.py would hide the library.
if not sys.flags.safe_path and sys.path[0] == os.getcwd():  # noqa: PTH109
    sys.path.append(sys.path.pop(0))

from arena.cli.main import main

main()
