"""Every gRPC client finds a host by a name that the system resolves and DNS does not."""

import subprocess
import sys
from dataclasses import replace

from tools.harness.command import environment
from tools.harness.running import Arena

# The system reads this as 127.0.0.1. gRPC's own resolver takes it for a name, as it does x.local.
NAME = "127.1"
PROGRAM = """
from google.protobuf.empty_pb2 import Empty
from arena.client.connection import Connection
with Connection() as arena:
    print(*[bot.name for bot in arena.call(arena.public.ListBots, Empty()).bots])
"""


def test_commands_workers_bots_and_programs_use_the_systems_resolver(tmp_path, monkeypatch):
    monkeypatch.delenv("GRPC_DNS_RESOLVER", raising=False)
    with Arena(tmp_path, "--host", NAME, "--insecure", "--public-address", "127.0.0.1") as arena:
        url = replace(arena.address, host=NAME)
        arena.connect("simple", arena.submit_remote("visitor"), url=url)
        arena.create("tournament", "cup", "visitor", "random", games=2)
        assert arena.finished("cup", seconds=90).games == 2
        assert any(live.address.startswith(f"{NAME}:") for live in arena.store().live.parts())

        env = environment(tmp_path, url=url, token=arena.token)
        said = subprocess.check_output([sys.executable, "-c", PROGRAM], env=env, text=True)
        assert "visitor" in said.split()
