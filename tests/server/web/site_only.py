"""The site and the API on a bare Redis, in this process, for tests that make up their games."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

import uvicorn

from arena.address import Address
from arena.server.access.limits import Throttle
from arena.server.api.server import running_api
from arena.server.bots.rpc import WORKERS_KEY
from arena.server.hosting.part import beating
from arena.server.hosting.ports import bound_socket
from arena.server.site.app import create_site
from arena.server.store.transactions import transaction
from arena.v1.storage_pb2 import LivePart
from arena.v1.things_pb2 import Part, Policy
from tools.harness.ports import free_port
from tools.harness.waiting import eventually


class _Unlimited(Throttle):
    def admit(self, *_):
        pass


@contextmanager
def serving(store, public=False, throttle=None, note_peer=lambda _: None):
    """Gives the site's URL and the API's target."""
    if public:
        transaction(store.people.set_policy)(Policy(members_only=False))
    target = f"127.0.0.1:{free_port()}"
    listener, throttle = bound_socket("127.0.0.1", 0), throttle or _Unlimited()
    address = replace(Address.parse(target), site=f"http://127.0.0.1:{listener.getsockname()[1]}")
    server = uvicorn.Server(uvicorn.Config(create_site(store, address, throttle), log_config=None))

    async def serve(listener):
        async with running_api(store, address, throttle, target, None, note_peer):
            await server.serve([listener])

    with listener, ThreadPoolExecutor(1) as thread:
        running = thread.submit(asyncio.run, serve(listener))
        try:
            eventually(lambda: server.started or (running.done() and running.result()))
            yield address.site, target
        finally:
            server.should_exit = True


@contextmanager
def serving_workers(store):
    """Like `serving`, with the heartbeat by which workers find the bots' files."""
    with serving(store) as (site, target):
        live = LivePart(part=Part(kind="api", id="api"), address=target, key=WORKERS_KEY)
        with beating(store, lambda: live):
            yield site, target
