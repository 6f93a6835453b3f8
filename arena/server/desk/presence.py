"""An invited worker's coming and going. The arena's own workers use Redis and Celery for this."""

from google.protobuf.empty_pb2 import Empty

from arena.enums import PartKind
from arena.errors import ArenaError
from arena.seating.yardstick import yardstick_seconds
from arena.server.access.calls import answers
from arena.server.access.workers import Worker
from arena.server.store import Store
from arena.v1.desk_pb2 import Colleagues, Joined, Prompts
from arena.v1.storage_pb2 import LivePart


def are_amounts(*numbers: float) -> bool:
    """Whether the scheduler and the status can reckon with them.

    >>> [are_amounts(number) for number in (0, 2.5, -1, float("nan"), float("inf"))]
    [True, True, False, False, False]
    """
    return all(0 <= number < 1e12 for number in numbers)


@answers("Desk.Join")
def join(store: Store, worker: Worker, _: Empty) -> Joined:
    return Joined(worker_id=worker.id, arena_id=store.id, yardstick_seconds=yardstick_seconds())


@answers("Desk.Beat")
def beat(store: Store, worker: Worker, live: LivePart) -> Colleagues:
    """It cannot announce itself as a referee or an API, to which other workers would then go."""
    if not are_amounts(live.part.cpus, abs(live.part.free_cpus), abs(live.clock_ahead)):
        raise ArenaError("That cannot be a worker's heartbeat.")
    live.part.kind, live.part.id, live.part.invited = PartKind.WORKER, worker.id, True
    store.live.note_beat(live)
    return Colleagues(workers=store.live.worker_ids(), now=store.time.seconds())


@answers("Desk.Leave")
def leave(store: Store, worker: Worker, _: Empty) -> Empty:
    store.live.retire(worker.id)
    return Empty()


@answers("Desk.TakePrompts")
def take_prompts(store: Store, worker: Worker, _: Empty) -> Prompts:
    return Prompts(matches=store.live.take_prompts(worker.id))
