"""A real `arena serve`, with its own Redis, for tests and benchmarks."""

import json
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import psutil
from google.protobuf.empty_pb2 import Empty

from arena.address import Address
from arena.client.connection import Connection
from arena.server.store import Store
from arena.v1 import arena_pb2 as pb
from arena.v1.things_pb2 import Competition, Member, Results
from tools.harness import command
from tools.harness.ports import free_port
from tools.harness.waiting import eventually


class LoggedProcess(subprocess.Popen[bytes]):
    """A process whose standard error goes to the file `log`."""

    def __init__(self, arguments: Sequence[str], environment: Mapping[str, str], log: Path) -> None:
        self.log = log
        with log.open("w") as file:
            super().__init__(arguments, env=environment, stderr=file)


class Arena:
    """Use it in a `with`. `flags` go to `arena serve`, and keywords are ARENA_ settings."""

    def __init__(self, folder: Path, *flags: str | Path, **settings: object) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.data, self.log = folder, folder / "data", folder / "serve.log"
        ports = {name: free_port() for name in ("port", "referee_port", "web_port")}
        self.flags, self.settings = flags, ports | settings
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()
        self.stop()

    def start(self) -> None:
        """After `stop`, it comes back on the same data and ports."""
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*command.ARENA, "serve", "--data", self.data, "--json", *self.flags],
                env=command.environment(self.folder, **self.settings),
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        assert self.process.stdout
        said = ""
        while not said.endswith("}\n"):
            line = self.process.stdout.readline()
            assert line, self.log.read_text()
            said += line
        self.url, self.web = json.loads(said)["url"], json.loads(said)["web"]
        self.address = Address.parse(self.url)
        self.token = (self.data / "admin.token").read_text().strip()
        self.admin = self.connection(self.token)

    def stop(self) -> None:
        if self.process.poll() is None:
            started = psutil.Process(self.process.pid).children(recursive=True)
            self.process.terminate()
            self.process.wait(60)
            assert not end_all(started, seconds=15), "arena serve left processes behind"
        assert self.process.stdout
        self.process.stdout.close()

    def connection(self, token: str = "") -> Connection:
        return self._cleanup.enter_context(Connection(replace(self.address, token=token)))

    def run(self, *arguments: object, token: str | None = None) -> command.Finished:
        """A client command, by default as the admin."""
        token = self.token if token is None else token
        return command.run_here(self.folder, *arguments, url=self.url, token=token)

    def json(self, *arguments: object, token: str | None = None) -> Any:
        return command.document(self.run(*arguments, "--json", token=token))

    def make_public(self) -> None:
        self.admin.call(self.admin.admin.SetPolicy, pb.PolicyChange(members_only=False))

    def add_member(self, name: str, **more: Any) -> str:
        """Returns their token."""
        members = pb.Members(members=[Member(name=name, **more)])
        return self.admin.call(self.admin.admin.AddMembers, members).credentials[0].token

    def use_invite(self, invite: str) -> str:
        """Returns the token that a single-use invite gives."""
        visitor, code = self.connection(), pb.Text(text=Address.parse(invite).token)
        return visitor.call(visitor.public.UseInvite, code).token

    def submit_remote(self, name: str, token: str | None = None) -> str:
        """Returns the bot's token."""
        owner = self.admin if token is None else self.connection(token)
        return owner.call(owner.public.SubmitRemote, pb.Name(name=name)).token

    def connect(
        self, bot: str | Path, token: str, *flags: object, url: str | None = None
    ) -> LoggedProcess:
        """Start `arena connect`. What it says goes to the file `process.log`."""
        log = self.folder / f"connect-{len(list(self.folder.glob('connect-*')))}.log"
        process = LoggedProcess(
            [*command.ARENA, "connect", str(bot), "--token", token, *map(str, flags)],
            command.environment(self.folder, url=url or self.url),
            log,
        )
        self._cleanup.callback(kill, process)
        return process

    def invited_worker(
        self, invite: str | Path, prefix: Sequence[str] = (), **settings: object
    ) -> LoggedProcess:
        """Start `arena host worker --invite`, which is told nothing else of this arena."""
        log = self.folder / f"worker-{len(list(self.folder.glob('worker-*')))}.log"
        words = [*prefix, *command.ARENA, "host", "worker", "--invite", str(invite)]
        process = LoggedProcess(words, command.environment(self.folder, **settings), log)
        self._cleanup.callback(kill, process)
        return process

    def create(
        self,
        kind: str,
        name: str,
        *bots: str,
        creation: Mapping[str, Any] | None = None,
        **terms: Any,
    ) -> pb.Created:
        competition = Competition(name=name, kind=kind, **terms)
        asked = pb.Creation(competition=competition, bots=bots, **creation or {})
        return self.admin.call(self.admin.admin.Create, asked)

    def results(self, name: str) -> Results:
        return self.admin.call(self.admin.public.GetResults, pb.CompetitionName(name=name))

    def finished(self, name: str, seconds: float = 180) -> Results:
        asked = pb.CompetitionName(name=name, await_end=True)
        call = partial(self.admin.call, self.admin.public.GetResults, asked)
        eventually(lambda: call().competition.state == "finished", seconds)
        return self.results(name)

    def status(self) -> pb.Status:
        return self.admin.call(self.admin.public.GetStatus, Empty())

    def online(self) -> set[str]:
        return set(self.admin.call(self.admin.public.ListBots, Empty()).online)

    def part(self, kind: str) -> psutil.Process:
        """The process of an api, referee, worker, scheduler or redis that `arena serve` started."""

        def find() -> psutil.Process | None:
            for child in psutil.Process(self.process.pid).children():
                with suppress(psutil.Error):
                    if kind in child.cmdline() or child.name() == f"{kind}-server":
                        return child if child.status() != psutil.STATUS_ZOMBIE else None
            return None

        return eventually(find)

    @property
    def redis_url(self) -> str:
        return self.part("api").environ()["ARENA_REDIS_URL"]

    def store(self) -> Store:
        store = Store(self.redis_url, self.data)
        self._cleanup.callback(store.redis.close)
        return store


def kill(process: subprocess.Popen[Any]) -> None:
    """End a Popen of ours, and all that it started."""
    if process.poll() is None:
        started = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        process.wait()
        end_all(started, seconds=0)


def is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def end_all(processes: Sequence[psutil.Process], seconds: float) -> list[psutil.Process]:
    """Kill those that are still there after the wait, and return them."""
    with suppress(AssertionError):
        eventually(lambda: not any(map(is_alive, processes)), seconds)
    left = list(filter(is_alive, processes))
    for process in left:
        with suppress(psutil.Error):
            process.kill()
    return left
