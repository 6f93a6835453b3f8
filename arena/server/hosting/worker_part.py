"""A worker, with the sandbox that its settings give it."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial

from arena.server.hosting.part import beating
from arena.server.hosting.reaching import Reach, needed_by_a_worker
from arena.server.hosting.settings import Settings
from arena.server.sandbox import Sandbox, open_sandbox, read_runtimes
from arena.server.store import Store
from arena.server.store.periodic import repeating
from arena.server.workers.broker import celery_app
from arena.server.workers.context import MatchContext, WorkerContext
from arena.server.workers.renewals import RENEW_SECONDS
from arena.server.workers.worker import run_worker
from referee.garbage import collect_garbage_seldom

_TIDY_SECONDS = 0.25
_SWEEP_SECONDS = 5
_SANDBOX_CHECK_SECONDS = 2
_OPEN_FILES = 10_000


def run(settings: Settings, store: Store, part_id: str) -> None:
    context = WorkerContext(store, part_id, *machine_of(settings, store.id, part_id))
    reach = Reach(partial(needed_by_a_worker, store))
    with (
        working(context, store.live.worker_ids),
        reach.trying(),
        beating(store, reach.added_to(context.describe)),
        repeating(_SANDBOX_CHECK_SECONDS, context.report_runtimes),
    ):
        try:
            run_worker(celery_app(settings.redis_url), context)
        finally:
            context.stopping.set()  # however it ended, an analysis must not keep the part alive


def machine_of(
    settings: Settings, arena_id: str, part_id: str
) -> tuple[int, float, Callable[[], Sandbox], int | None, int]:
    """What a worker's context is told of its machine."""
    images = {
        "python": settings.python_image,
        "node": settings.node_image,
        "java": settings.java_image,
        "cpp": settings.cpp_image,
        "rust": settings.rust_image,
    }
    opener = partial(
        open_sandbox,
        arena_id=arena_id,
        owner=part_id,
        runtimes=read_runtimes(settings.runtimes, images),
        trust_uploads=settings.trust_uploads,
        accept_missing_limits=settings.accept_missing_limits,
    )
    slots, cpus, memory = settings.worker_matches, settings.worker_cpus, settings.worker_memory_mb
    return slots, cpus, opener, memory, settings.workers


@contextmanager
def working(context: MatchContext, running_workers: Callable[[], set[str]]) -> Iterator[None]:
    """Looks after its leases, its bots and its sandbox."""
    allow_many_files()
    collect_garbage_seldom(400_000)  # it referees thousands of games at once
    with (
        closing(context.kept_bots),
        repeating(RENEW_SECONDS, context.renewals.renew),
        repeating(_TIDY_SECONDS, context.kept_bots.tidy),
        repeating(_SANDBOX_CHECK_SECONDS, context.check_sandbox),
        repeating(_SWEEP_SECONDS, _orphan_sweeper(context, running_workers)),
    ):
        yield


def allow_many_files() -> None:
    """Each kept bot has two sockets open, and macOS allows 256 in all unless it is asked."""
    if sys.platform != "win32":
        import resource  # noqa: PLC0415 (POSIX only)

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < _OPEN_FILES:
            wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def _orphan_sweeper(
    context: MatchContext, running_workers: Callable[[], set[str]]
) -> Callable[[], None]:
    missing_since: dict[str, float] = {}

    def sweep() -> None:
        alive, now = running_workers(), time.monotonic()
        # Just after an outage every worker looks dead, this one included.
        if context.sandbox is None or context.sandbox_problem or context.id not in alive:
            return missing_since.clear()
        for owner in alive:
            missing_since.pop(owner, None)
        context.sandbox.remove_orphans(
            lambda owner: owner in alive or missing_since.setdefault(owner, now) == now
        )
        return None

    return sweep
