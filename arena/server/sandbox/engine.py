"""The Docker engine: what it can enforce, the containers that we ask of it, and their removal."""

import os
import shutil
import stat
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from math import ceil
from pathlib import Path
from typing import Any

import docker
from docker.errors import APIError, DockerException
from docker.types import LogConfig, Mount, Ulimit
from urllib3.exceptions import HTTPError

from arena.errors import Unavailable
from arena.seating.executables import linux_on
from arena.server.sandbox.runtimes import Runtime

VOLUME = "/arena"
BOT_FOLDER = f"{VOLUME}/bot"
ARENA_LABEL, OWNER_LABEL = "gin-arena.arena", "gin-arena.owner"
ENGINE_ERRORS = (DockerException, OSError, HTTPError)
MOST_DESCRIPTORS = 4096

_PROBE_SECONDS = 10
_PATIENT_SECONDS = 900  # for copying a gigabyte into an image
NOBODY = 65534
# A container's weight among those that want the same core.
USUAL_SHARES, FEW_SHARES = 1024, 16
_SHARED_MEMORY = 16 << 20  # multiprocessing keeps its locks in /dev/shm
_LIMITS = {  # by the engine's name for its ability to apply each
    "MemoryLimit": ("memory", "mem_limit"),
    "SwapLimit": ("swap", "memswap_limit"),
    "CpuCfsQuota": ("CPU", "nano_cpus"),
    "PidsLimit": ("processes", "pids_limit"),
}
_ACCEPT = "To run uploads all the same, set ARENA_ACCEPT_MISSING_LIMITS=true"


@contextmanager
def engine_faults(doing: str) -> Iterator[None]:
    try:
        yield
    except ENGINE_ERRORS as error:
        raise Unavailable(f"Docker could not {doing}: {_reason(error)}.") from None


class NoDocker(Unavailable):
    """This machine has no Docker at all, as opposed to one that is not answering."""


class Engine:
    def __init__(self, arena_id: str, owner: str, accept_missing_limits: bool) -> None:
        try:
            self._probe = docker.from_env(timeout=_PROBE_SECONDS).api
            self.api: Any = docker.from_env(max_pool_size=64).api  # its type stubs are partial
            self.patient_api: Any = docker.from_env(timeout=_PATIENT_SECONDS).api
            info = self.api.info()
        except ENGINE_ERRORS as error:
            raise (NoDocker if _is_absent() else Unavailable)(
                f"Uploads need a Docker engine, and none answers ({_reason(error)}). The organiser "
                "can start one, or run them as plain processes with `arena serve --trust-uploads`."
            ) from None
        if info.get("OSType") != "linux":
            raise Unavailable("Uploads need a Docker engine that runs Linux containers.")
        self.label = f"{ARENA_LABEL}={arena_id}"
        self._labels = {ARENA_LABEL: arena_id, OWNER_LABEL: owner}
        self.system = linux_on(info.get("Architecture", "an unknown processor"))
        self.cpus: int = info["NCPU"]
        self.memory: int = info.get("MemTotal", 0)
        self._has_shares = bool(info.get("CPUShares"))
        self._creating = threading.Lock()
        self._in_use: set[str] = set()
        self._accepts = accept_missing_limits
        self._missing = [limit for ability, limit in _LIMITS.items() if not info.get(ability)]
        self.warnings: list[str] = []
        if self._missing:
            self._warn(f"This host cannot limit a bot's {', '.join(n for n, _ in self._missing)}")

    def check(self) -> None:
        with engine_faults("be reached"):
            self._probe.ping()

    def create(
        self,
        image: str,
        runtime: Runtime,
        command: Sequence[str],
        building: int,
        read_only: bool = True,
    ) -> str:
        """A container, not yet started. It may write `building` bytes in the bot's folder."""
        threads = str(ceil(runtime.cpus))  # or numpy starts one for each of the host's cores
        environment = {
            "HOME": "/tmp",
            "LANG": "C.UTF-8",
            "OMP_NUM_THREADS": threads,
            "PYTHONHASHSEED": "0",
            "PYTHONIOENCODING": "utf-8:backslashreplace",
            "PYTHONPATH": f"{VOLUME}/sdk",
            **runtime.environment,
        }
        with self._creating, engine_faults("create a container"):
            config = self.api.create_container_config(
                image,
                None,
                entrypoint=list(command),
                user=f"{NOBODY}:{NOBODY}",
                working_dir=BOT_FOLDER,
                environment=environment,
                stdin_open=True,
                labels=self._labels,
                healthcheck={"test": ["NONE"]},
                host_config=self._confinement(runtime, building, read_only),
            )
            created = self.api.create_container_from_config(config)
            self._in_use.add(created["Id"])
        try:
            for warning in created.get("Warnings") or ():
                self._warn(f"Docker warns: {warning.rstrip('.')}")
        except Unavailable:
            self.remove(created["Id"])
            raise
        return str(created["Id"])

    def remove(self, container: str) -> bool:
        """With its volume. What cannot be removed now is an orphan later."""
        self._in_use.discard(container)
        with suppress(*ENGINE_ERRORS):
            self.api.remove_container(container, v=True, force=True)
            return True
        return False

    def remove_orphans(self, is_alive: Callable[[str], bool]) -> int:
        ours: dict[str, Any] = {"label": self.label}

        def orphans(listed: Sequence[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
            return [each for each in listed if not is_alive(each["Labels"].get(OWNER_LABEL, ""))]

        with self._creating, engine_faults("list containers"):
            containers = self.api.containers(all=True, filters=ours)
            # An outage can keep a worker that lives on from removing its own.
            abandoned = {
                each["Id"]
                for each in containers
                if each["Labels"].get(OWNER_LABEL) == self._labels[OWNER_LABEL]
            } - self._in_use
        removed = sum(map(self.remove, abandoned | {each["Id"] for each in orphans(containers)}))
        with engine_faults("list volumes"):
            volumes = self.api.volumes(filters=ours)["Volumes"] or []
        for volume in orphans(volumes):
            with suppress(*ENGINE_ERRORS):  # another worker may be at it too
                self.api.remove_volume(volume["Name"])
        return removed

    def _confinement(self, runtime: Runtime, building: int, read_only: bool) -> Any:
        scratch = {"/tmp": runtime.tmp_mb << 20, "/dev/shm": _SHARED_MEMORY}
        if building:
            scratch[BOT_FOLDER] = building
        memory = (runtime.memory_mb << 20) + building  # a tmpfs is charged as memory
        limits: dict[str, Any] = {
            "mem_limit": memory,
            "memswap_limit": memory,
            "nano_cpus": int(min(runtime.cpus, self.cpus) * 1e9),
            "pids_limit": runtime.processes + 1,  # for its meter
        }
        for _, setting in self._missing:
            del limits[setting]
        if "mem_limit" not in limits:
            limits.pop("memswap_limit", None)
        return self.api.create_host_config(
            **limits,
            cpu_shares=USUAL_SHARES if self._has_shares else None,
            network_mode="none",
            ipc_mode="none",  # its /dev/shm is the small one in `scratch`
            read_only=read_only,
            cap_drop=["ALL"],
            security_opt=["no-new-privileges"],
            oom_score_adj=1000,  # if the host itself runs short, bots go before the worker
            ulimits=[
                Ulimit(name="core", soft=0, hard=0),
                Ulimit(name="nofile", soft=MOST_DESCRIPTORS, hard=MOST_DESCRIPTORS),
            ],
            log_config=LogConfig(type="none"),
            # Files can be copied into a volume although the root is read-only; a bind mount would
            # name a path on the engine's host, which the worker may not share.
            mounts=[Mount(VOLUME, None, no_copy=True, labels=self._labels)],
            tmpfs={  # open to all, because Podman refuses `uid=`
                path: f"rw,exec,nosuid,nodev,size={size},mode=1777"
                for path, size in scratch.items()
            },
        )

    def _warn(self, warning: str) -> None:
        if not self._accepts:
            raise Unavailable(f"{warning}. {_ACCEPT}.")
        if f"{warning}." not in self.warnings:
            self.warnings.append(f"{warning}.")


def _is_absent() -> bool:
    """Nothing names or installs an engine, or something else is in its socket's place."""
    named = os.environ.get("DOCKER_HOST", "")
    socket = Path(named.removeprefix("unix://") or "/var/run/docker.sock")
    with suppress(OSError):
        return not stat.S_ISSOCK(socket.stat().st_mode)
    return not (named or shutil.which("docker") or shutil.which("dockerd"))


def _reason(error: BaseException) -> str:
    if isinstance(error, APIError) and error.explanation:
        return str(error.explanation).rstrip(".")
    while cause := error.__cause__ or error.__context__:
        error = cause
    return (error.strerror if isinstance(error, OSError) else None) or str(error).rstrip(".")
