"""An invited worker's coming and going. The arena's own workers use Redis and Celery for this."""

from google.protobuf.empty_pb2 import Empty

from arena.enums import PartKind
from arena.server.access.calls import answers
from arena.server.access.workers import Worker
from arena.server.store import Store
from arena.v1.desk_pb2 import Colleagues, Joined, Prompts
from arena.v1.storage_pb2 import LivePart


@answers("Desk.Join")
def join(store: Store, worker: Worker, _: Empty) -> Joined:
    return Joined(worker_id=worker.id, arena_id=store.id)


@answers("Desk.Beat")
def beat(store: Store, worker: Worker, live: LivePart) -> Colleagues:
    """It cannot announce itself as a referee or an API, to which other workers would then go."""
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
