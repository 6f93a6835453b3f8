"""Inviting other machines to play matches."""

import secrets
from dataclasses import replace

from arena.address import WORKER_ONLY, Address
from arena.errors import ArenaError, Duplicate, NotFound
from arena.server.access.callers import Caller
from arena.server.access.calls import answers
from arena.server.access.names import checked_name, quoted
from arena.server.store import Store
from arena.server.store.live import name_of_part
from arena.server.store.people import digest
from arena.server.store.transactions import transaction
from arena.v1.workers_pb2 import InvitedWorker


@answers("Workers.InviteWorker")
@transaction
def invite(store: Store, caller: Caller, address: Address, name: str) -> InvitedWorker:
    caller.as_admin()
    checked_name(name, "worker")
    if not (address.trust or address.is_loopback):
        raise ArenaError(
            "A worker joins only over TLS, because students' bots are sent to it. Start the arena "
            "without --insecure, and then invite it."
        )
    # A ruling voids games by this name, so it must not also be that of the arena's own machine.
    own = [name_of_part(live.part.id) for live in store.live.parts() if not live.part.invited]
    if name.casefold() in map(str.casefold, own):
        raise Duplicate(f"{name} is the name of one of the arena's own machines. Choose another.")
    if _find(store, name):
        raise Duplicate(
            f"{name} has an invite already. Choose another name, or end that invite with "
            f"`arena admin worker revoke {name}`."
        )
    token, worker = WORKER_ONLY + secrets.token_hex(20), InvitedWorker(name=name)
    worker.invited_at.FromNanoseconds(store.time.nanoseconds())
    store.invited_workers.put(digest(token), worker)
    worker.invite = str(replace(address, token=token))
    return worker


@answers("Workers.ListWorkers")
def list_workers(store: Store, caller: Caller) -> list[InvitedWorker]:
    caller.as_admin()
    here = {name_of_part(live.part.id) for live in store.live.parts() if live.part.invited}
    workers = sorted(store.invited_workers.all(), key=lambda worker: worker.name.casefold())
    for worker in workers:
        worker.connected = worker.name in here
    return workers


@answers("Workers.RevokeWorker")
@transaction
def revoke(store: Store, caller: Caller, name: str) -> InvitedWorker:
    caller.as_admin()
    if not (found := _find(store, name)):
        raise NotFound(
            f"No worker called {quoted(name)} has an invite. `arena admin worker list` names "
            "those that do."
        )
    hashed, worker = found
    store.invited_workers.delete(hashed)
    store.live.forget_worker(worker.name)
    return worker


def _find(store: Store, name: str) -> tuple[str, InvitedWorker] | None:
    rows = store.invited_workers.items().items()
    return next((row for row in rows if row[1].name.casefold() == name.casefold()), None)
