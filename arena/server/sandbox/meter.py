"""What a container has used, as the kernel counts it.

The worker may be in a container itself, or outside the engine's virtual machine, and the engine's
own statistics can take a second. But each container sees its own cgroup. So the meter is a shell
inside it, which runs as another user than the bot and is therefore out of the bot's reach.
"""

import threading
from contextlib import suppress
from typing import NamedTuple

from arena.seating.pipe import Usage
from arena.server.sandbox.attachment import Attachment
from arena.server.sandbox.engine import ENGINE_ERRORS, Engine

_USER = "65533:65533"
_PATIENCE = 10.0
# It answers each line with one line of NAME=NUMBER. It starts no process, because the bot may have
# reached the limit on those. Its argument is where the cgroups are mounted.
SCRIPT = """
while read -r line; do case $line in 0::*) v2=$1${line#0::}; esac; done </proc/self/cgroup
memory=$v2/memory.stat; [ -r "$memory" ] || memory=$1/memory/memory.stat
while read -r asked; do
  said=
  if [ -r "$v2/cpu.stat" ]; then read -r _ ran <"$v2/cpu.stat" && said="ran=${ran}000"
  else read -r ran <"$1/cpuacct/cpuacct.usage" && said="ran=$ran"; fi
  for task in /proc/[0-9]*/task/*; do
    waited=0; read -r _ waited _ <"$task/schedstat"
    [ "$task" = /proc/$$/task/$$ ] || said="$said ${task##*/}=${waited:-0}"
  done
  if [ "$asked" = footprint ]; then
    while read -r name bytes; do
      case $name in anon|rss) said="$said heap=$bytes";; shmem) said="$said files=$bytes"; esac
    done <"$memory"
    descriptors=0 freed=0
    for status in /proc/[0-9]*/status; do
      while read -r name number _; do case $name in
        FDSize:) descriptors=$((number > descriptors ? number : descriptors));;
        VmHWM:) freed=$((freed + number));;
        VmRSS:) freed=$((freed - number)); break
      esac; done <"$status"
    done
    said="$said descriptors=$descriptors freed=$((freed * 1024))"
  fi
  echo "$said"
done 2>/dev/null
"""


class Footprint(NamedTuple):
    """What a bot holds of the things that it may have only so much of."""

    memory: int  # bytes, those of its files included
    files: int  # bytes
    threads: int
    descriptors: int  # that one process has needed room for
    freed: int = 0  # bytes of memory that it once held besides

    @property
    def held(self) -> tuple[int, ...]:
        return self.memory, self.files, self.threads, self.descriptors


class Meter:
    """It starts at its first reading. Once it has failed it gives None. Safe from any thread."""

    def __init__(self, engine: Engine, container: str, cpus: float) -> None:
        self._engine, self._container, self._cpus = engine, container, cpus
        self._lock = threading.Lock()
        self._shell: Attachment | None = None
        self._has_ended = False
        self._waits: dict[str, int] = {}  # nanoseconds, by thread
        self._waited = 0

    def usage(self) -> Usage | None:
        with self._lock:
            if "ran" not in (said := self._ask("usage")):
                return None
            waits = _waits_in(said)
            # Threads wait side by side, so only the longest wait is time that the bot has lost.
            self._waited += max([0, *(waits[t] - self._waits.get(t, 0) for t in waits)])
            self._waits = waits
            return Usage(said["ran"] / 1e9 / self._cpus, self._waited / 1e9)

    def footprint(self) -> Footprint | None:
        with self._lock:
            said = self._ask("footprint")
        if not {"heap", "files"} <= said.keys():
            return None
        memory, threads = said["heap"] + said["files"], len(_waits_in(said))
        return Footprint(memory, said["files"], threads, said["descriptors"], said["freed"])

    def close(self) -> None:
        self._has_ended = True
        if shell := self._shell:
            shell.hang_up()
        with self._lock:
            if self._shell:
                self._shell.close()

    def _ask(self, question: str) -> dict[str, int]:
        if self._has_ended or not (shell := self._shell or self._start()):
            self._has_ended = True
            return {}
        shell.write(f"{question}\n".encode())
        line = b""
        while not line.endswith(b"\n") and (output := shell.read()):
            line += output[0]
        with suppress(ValueError):  # the engine reports a shell that cannot start on its stdout
            if line.endswith(b"\n"):
                return read_answer(line.decode())
        self._has_ended = True
        return {}

    def _start(self) -> Attachment | None:
        api, command = self._engine.api, ["sh", "-c", SCRIPT, "meter", "/sys/fs/cgroup"]
        with suppress(*ENGINE_ERRORS):
            made = api.exec_create(self._container, command, stdin=True, user=_USER, workdir="/")
            self._shell = Attachment(api.exec_start(made, socket=True), _PATIENCE)
        return self._shell


def read_answer(line: str) -> dict[str, int]:
    return {name: int(number) for name, number in (word.split("=") for word in line.split())}


def _waits_in(said: dict[str, int]) -> dict[str, int]:
    return {name: number for name, number in said.items() if name.isdigit()}
