"""Every part tells the time by Redis, whatever its own machine says."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import arena.server
from arena.server.competitions import creating
from arena.server.health.status import status
from arena.v1.arena_pb2 import Creation
from arena.v1.things_pb2 import Competition
from tests.server.service.entering_class import course  # noqa: F401
from tests.server.service.graded_class import from_now
from tests.server.store.test_scripts import store, url  # noqa: F401
from tools.harness import command
from tools.harness.waiting import eventually

# ruff: noqa: F811

# Loaded before the C library, it moves the date for all the code in a process.
_WRONG_CLOCK = """
void *dlsym(void *, const char *);
int clock_gettime(int clock, long *time) {
    int (*real)(int, long *) = dlsym((void *)-1, "clock_gettime");
    int failed = real(clock, time);
    if (clock == 0) time[0] += SKEW;
    return failed;
}
"""


def test_no_server_code_asks_its_own_machine_for_the_date():
    """These are the ways that ruff's ban on time.time does not cover."""
    own_clock = re.compile(r"GetCurrentTime|date(time)?\.(now|utcnow|today)|(gm|local)time\(\)")
    files = Path(arena.server.__file__).parent.rglob("*.py")
    found = [file.name for file in files if own_clock.search(file.read_text(encoding="utf-8"))]
    assert found == ["tls.py"]  # a certificate's dates are for other people's clocks


@pytest.mark.skipif(sys.platform != "linux", reason="needs LD_PRELOAD")
@pytest.mark.parametrize("skew", [480, -480])
def test_a_scheduler_with_a_wrong_clock_keeps_time_and_says_so(course, url, tmp_path, skew):
    store, source, library = course.store, tmp_path / "clock.c", tmp_path / "clock.so"
    source.write_text(_WRONG_CLOCK)
    compiler = [sys.executable, "-m", "ziglang", "cc", "-shared", "-nostdlib", "-O1"]
    subprocess.run([*compiler, f"-DSKEW={skew}", source, "-o", library], check=True)
    wrong = command.environment(tmp_path, redis_url=url, data=tmp_path)
    wrong["LD_PRELOAD"] = str(library)
    ask = [sys.executable, "-c", "import time; print(time.time())"]
    assert abs(float(subprocess.check_output(ask, env=wrong)) - store.time.seconds() - skew) < 60

    soon = Competition(name="soon", games=2, deadline=from_now(300))
    creating.create_tournament(store, course.admin, Creation(competition=soon))
    course.create()
    course.reach_deadline()
    with subprocess.Popen([*command.ARENA, "host", "scheduler"], env=wrong) as scheduler:
        try:
            began = eventually(lambda: store.competitions.get("cup").started_at.seconds)
            clock = store.live.clock()
            eventually(lambda: store.live.clock() > clock)  # so that whole turn has ended
            [said] = [p for p in status(store, course.admin).problems if "clock of" in p]
            assert f"is 8 minutes {'ahead of' if skew > 0 else 'behind'} the arena's" in said
        finally:
            scheduler.terminate()
    assert store.competitions.get("soon").state == "open"
    assert abs(began - store.time.seconds()) < 120
