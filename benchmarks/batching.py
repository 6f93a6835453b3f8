"""How much faster a small network plays whole matches with `choose_batch` than with `choose`.

Containers use the image in ARENA_PYTHON_IMAGE, as in the sandbox benchmark.
"""

import os
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from arena.local.launch import launch
from arena.packaging.spec import prepared
from benchmarks.sandbox import Faults, as_process, benchmark_sandbox, games_a_second, in_container

SOURCE = (Path(__file__).parent / "bots" / "network.py").read_text()
GAMES = 300


def main() -> None:
    os.environ["OMP_NUM_THREADS"] = "1"  # as in a container, so that both have one core
    contained = partial(in_container, benchmark_sandbox())
    print(f"Games a second against simple, in a match of {GAMES}:")
    with TemporaryDirectory() as folder, prepared("simple") as simple:
        files = Path(folder, "single.py"), Path(folder, "batched.py")
        files[0].write_text(SOURCE)
        files[1].write_text(SOURCE.replace("choose = best", "choose_batch = best"))
        opponent = partial(launch, simple, Faults())
        for place, run in (("as a process", as_process), ("in a container", contained)):
            single, batched = (games_a_second(run(file), opponent, GAMES) for file in files)
            print(
                f"  {place}: {single:.0f} with choose, {batched:.0f} with choose_batch, "
                f"ratio {batched / single:.1f}"
            )


if __name__ == "__main__":
    main()
