"""Invited workers lose their network or freeze in the middle of matches, and every game is audited.

    python -m benchmarks.partitions [--rounds 20] [--seed 0]

It needs Linux and root, to make network namespaces. Uploads run in the image in ARENA_PYTHON_IMAGE,
or else the usual one. In each round, a fault of a random kind strikes each of two workers. Half of
the faults last until another worker has taken the match over. The others last from 1 to 12 seconds,
so that some end before the match's lease does and some just after it.
"""

import argparse
import os
import random
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from tools.harness import partitions
from tools.harness.network import why_not_possible
from tools.harness.partitions import KINDS, Fault

WORKERS = "lab-1", "lab-2"
GAMES = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if why := why_not_possible():
        return print(why)
    draw = random.Random(options.seed)
    rounds = [
        {w: Fault(draw.choice(KINDS), draw.choice([0, draw.uniform(1, 12)])) for w in WORKERS}
        for _ in range(options.rounds)
    ]
    image = os.environ.get("ARENA_PYTHON_IMAGE", "")
    with TemporaryDirectory() as folder:
        audit = partitions.run(Path(folder), rounds, GAMES, python_image=image)
    faults = [fault for each in rounds for fault in each.values()]
    print(f"faults: {Counter(fault.kind for fault in faults)}")
    print(f"until taken over: {sum(not fault.seconds for fault in faults)}")
    for name, value in audit._asdict().items():
        print(f"{name.replace('_', ' ')}: {value}")
    sys.exit("\n".join(audit.faults()) or None)


if __name__ == "__main__":
    main()
