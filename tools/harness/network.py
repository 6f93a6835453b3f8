"""Machines on one Linux host: network namespaces, joined by a router that can drop packets.

Nothing is added to the host's own network, and no packet can leave the namespaces.
"""

import ctypes
import os
import secrets
import shutil
import socket
import subprocess
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple, TypeVar

import psutil

from tools.harness.running import end_all

Result = TypeVar("Result")

_ROUTER = "router"
_NETWORK, _HOST_NAME = 0x40000000, 0x04000000  # CLONE_NEWNET and CLONE_NEWUTS


def why_not_possible() -> str:
    if not shutil.which("ip") or os.geteuid() != 0:
        return "Network namespaces need Linux, root and the program `ip`."
    tried = subprocess.run(["unshare", "--net", "--mount", "true"], capture_output=True)
    return "This machine does not allow network namespaces." if tried.returncode else ""


class Network(NamedTuple):
    label: str
    machines: Sequence[str]

    def address(self, machine: str, host: int = 2) -> str:
        return f"10.77.{self.machines.index(machine)}.{host}"

    def on(self, machine: str) -> list[str]:
        """The words that make a command run there. It keeps the id of the process."""
        return ["ip", "netns", "exec", self.namespace(machine)]

    def call_on(self, machine: str, function: Callable[[], Result]) -> Result:
        """In a new process there, whose host name, as on many machines, is no use to others."""
        entering = partial(_enter, self.namespace(machine))
        with ProcessPoolExecutor(1, get_context("spawn"), entering) as process:
            return process.submit(function).result()

    def namespace(self, machine: str) -> str:
        return f"gin-{self.label}-{machine}"

    def processes(self, machine: str) -> list[psutil.Process]:
        found = []
        for pid in _ip("netns", "pids", self.namespace(machine)).split():
            with suppress(psutil.NoSuchProcess):
                found.append(psutil.Process(int(pid)))
        return found

    @contextmanager
    def dropping(self, machine: str, directions: Sequence[str]) -> Iterator[None]:
        """Packets "from" it, "to" it or both vanish, and neither end of a connection is told."""
        with ExitStack() as healing:
            for direction in directions:
                rule = direction, self.address(machine), "blackhole"
                self.ip(_ROUTER, "rule", "add", *rule)
                healing.callback(self.ip, _ROUTER, "rule", "del", *rule)
            yield

    def ip(self, machine: str, *words: str) -> None:
        _ip("-netns", self.namespace(machine), *words)


@contextmanager
def network(machines: Sequence[str]) -> Iterator[Network]:
    """At the end it is removed, with any process that is still in it."""
    made = Network(secrets.token_hex(4), machines)
    with ExitStack() as removal:
        for machine in _ROUTER, *machines:
            _ip("netns", "add", made.namespace(machine))
            removal.callback(_remove, made, machine)
            made.ip(machine, "link", "set", "lo", "up")
        forward = "echo 1 > /proc/sys/net/ipv4/ip_forward"
        subprocess.run([*made.on(_ROUTER), "sh", "-c", forward], check=True)
        for number, machine in enumerate(machines):
            port, peer = f"port{number}", ("name", "eth0", "netns", made.namespace(machine))
            made.ip(_ROUTER, "link", "add", "name", port, "type", "veth", "peer", *peer)
            for end, device, host in (_ROUTER, port, 1), (machine, "eth0", 2):
                made.ip(end, "address", "add", f"{made.address(machine, host)}/24", "dev", device)
                made.ip(end, "link", "set", device, "up")
            made.ip(machine, "route", "add", "10.77.0.0/16", "via", made.address(machine, 1))
        yield made


def _enter(namespace: str) -> None:
    libc = ctypes.CDLL(None, use_errno=True)
    with Path("/run/netns", namespace).open("rb") as file:
        if libc.setns(file.fileno(), _NETWORK) or libc.unshare(_HOST_NAME):
            raise OSError(ctypes.get_errno(), f"Cannot enter {namespace}.")
    socket.sethostname("localhost")


def _remove(made: Network, machine: str) -> None:
    end_all(made.processes(machine), seconds=0)
    _ip("netns", "delete", made.namespace(machine))


def _ip(*words: str) -> str:
    return subprocess.run(["ip", *words], check=True, stdout=subprocess.PIPE, text=True).stdout
