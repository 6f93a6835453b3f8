"""A throw-away arena, with the sample bots connected to it as anyone's would be."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from arena.client.connection import Connection
from arena.competitions.house_bots import DEFAULT_FIELD
from arena.server.hosting.scratch import scratch_folder
from arena.server.hosting.settings import read_settings
from arena.server.hosting.supervisor import RunningArena, running_arena
from arena.v1.arena_pb2 import Name, PolicyChange


@contextmanager
def demo_arena(web_port: int) -> Iterator[tuple[RunningArena, Connection]]:
    """Yields the arena, and the admin's connection to it."""
    with ExitStack() as stack:
        data = stack.enter_context(scratch_folder())
        own = {"redis_url": "", "host": "127.0.0.1", "public_address": "", "house_bots": False}
        settings = read_settings(data=data, port=0, referee_port=0, web_port=web_port)
        running = stack.enter_context(running_arena(settings.model_copy(update=own)))
        admin = stack.enter_context(Connection(running.admin))
        admin.call(admin.admin.SetPolicy, PolicyChange(members_only=False))
        for bot in DEFAULT_FIELD:
            token = admin.call(admin.public.SubmitRemote, Name(name=bot)).token
            login = {"ARENA_URL": str(replace(running.admin, token="")), "ARENA_BOT_TOKEN": token}
            command = ["-m", "arena", "connect", bot, "--quiet"]
            process = subprocess.Popen(
                [sys.executable, "-P", *command], env=os.environ | login, start_new_session=True
            )
            stack.enter_context(process)
            stack.callback(process.terminate)
        yield running, admin
