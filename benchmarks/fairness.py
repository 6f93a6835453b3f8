"""How much longer a bot's moves take when its opponent keeps eight threads busy.

Containers use the image in ARENA_PYTHON_IMAGE, as in the sandbox benchmark.
"""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from arena.local.run import play_games
from arena.local.schedule import Terms
from arena.replays.format import expand
from arena.replays.stats import style_by_bot
from arena.seating.supervisor import BotSupervisor
from benchmarks.sandbox import as_process, benchmark_sandbox, in_container
from referee.clock import Clock
from referee.gin.rules import Rules

SOURCE = (Path(__file__).parent / "bots" / "burner.py").read_text()
Bot = Callable[[], BotSupervisor]


def ms_a_move(thinker: Bot, opponent: Bot, lanes: int) -> float:
    terms = Terms(16, "fairness", Rules(target=50), Clock())
    games = play_games({"thinker": thinker, "opponent": opponent}, terms, lanes)
    taken = style_by_bot(expand(*game) for game in games)["thinker"].ms_per_move
    assert taken
    return taken


def main() -> None:
    contained = partial(in_container, benchmark_sandbox())
    with TemporaryDirectory() as folder:
        thinker, quiet, busy = (Path(folder, f"{name}.py") for name in ("thinker", "quiet", "busy"))
        thinker.write_text(SOURCE.replace("work = 0", "work = 2_500_000"))
        quiet.write_text(SOURCE)
        busy.write_text(SOURCE.replace("threads = 0", "threads = 8"))
        ways = ("in a container", contained, 1), ("as a process", as_process, os.cpu_count() or 1)
        for place, run, lanes in ways:
            calm, loud = (ms_a_move(run(thinker), run(other), lanes) for other in (quiet, busy))
            print(f"{place}: {calm:.1f} ms a move, {loud:.1f} beside them, {loud / calm:.2f}×")


if __name__ == "__main__":
    main()
