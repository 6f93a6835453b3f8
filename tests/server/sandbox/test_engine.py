"""The engine's own faults, orphans and images."""

import json
import multiprocessing
import signal
import socket
import threading
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from arena.errors import Unavailable
from arena.packaging.archive import write_zip
from arena.server.sandbox import Runtime
from arena.server.sandbox.tars import write_tar
from tests.server.sandbox.uploads import (
    Arena,
    Log,
    play,
    python_bot,
    python_source,
    sandbox_of,
    script_bot,
)

ABLE = dict.fromkeys(("MemoryLimit", "SwapLimit", "CpuCfsQuota", "PidsLimit"), True)
RUNTIMES = {"node": Runtime("any")}


@contextmanager
def weak_engine(monkeypatch, warnings=(), **abilities):
    """Stands for a host that lacks a cgroup, which no real engine can be told to do."""
    heard = []
    answer = {"ApiVersion": "1.41", "OSType": "linux", "NCPU": 2, "Id": "one", "Warnings": warnings}
    answer["message"] = "it has no disk"

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            heard.append((self.command, body))
            self.send_response(500 if self.command == "PUT" else 200)
            self.end_headers()
            self.wfile.write(json.dumps(answer | ABLE | abilities).encode())

        do_POST = do_PUT = do_DELETE = do_GET

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        monkeypatch.setenv("DOCKER_HOST", f"tcp://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield heard
        finally:
            server.shutdown()


def start(sandbox):
    supervisor = sandbox.launch(sandbox.build(script_bot(""), Log()), Log())
    supervisor.start()
    return supervisor


def test_with_no_engine_uploads_are_refused_unless_trusted(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none")
    with pytest.raises(Unavailable, match=r"none answers \(No such file.*--trust-uploads"):
        sandbox_of(RUNTIMES)
    assert "plain processes" in sandbox_of(RUNTIMES, trust_uploads=True).warnings[0]


def test_a_missing_limit_is_refused_unless_accepted(monkeypatch):
    with weak_engine(monkeypatch, CpuCfsQuota=False, PidsLimit=False) as heard:
        said = r"cannot limit a bot's CPU, processes\. To run uploads all the same, set ARENA_ACC"
        with pytest.raises(Unavailable, match=said):
            sandbox_of(RUNTIMES)
        sandbox = sandbox_of(RUNTIMES, accept_missing_limits=True)
        with pytest.raises(Unavailable, match="could not start a container"):
            start(sandbox)
    assert sandbox.warnings == ["This host cannot limit a bot's CPU, processes."]
    [asked] = [json.loads(body)["HostConfig"] for method, body in heard if method == "POST"]
    assert asked["Memory"] == asked["MemorySwap"] == 512 << 20
    assert "NanoCpus" not in asked
    assert heard[-1][0] == "DELETE"


def test_a_tmpfs_has_only_options_that_podman_takes_too(monkeypatch):
    with weak_engine(monkeypatch) as heard, pytest.raises(Unavailable):
        start(sandbox_of(RUNTIMES))
    [asked] = [json.loads(body)["HostConfig"] for method, body in heard if method == "POST"]
    names = {option.split("=")[0] for each in asked["Tmpfs"].values() for option in each.split(",")}
    assert names == {"rw", "exec", "nosuid", "nodev", "size", "mode"}


def test_a_limit_that_the_engine_drops_is_refused(monkeypatch):
    with (
        weak_engine(monkeypatch, warnings=["Limitation discarded."]) as heard,
        pytest.raises(Unavailable, match="Docker warns: Limitation discarded"),
    ):
        start(sandbox_of(RUNTIMES))
    assert heard[-1][0] == "DELETE"


def test_an_engine_that_goes_away_is_not_the_bots_fault(monkeypatch):
    with weak_engine(monkeypatch):
        sandbox = sandbox_of(RUNTIMES)
    with pytest.raises(Unavailable, match="Connection refused"):
        start(sandbox)
    with pytest.raises(Unavailable):
        sandbox.remove_orphans(lambda owner: False)


def test_a_missing_image_is_not_the_bots_fault(arena):
    with socket.socket() as no_registry:
        no_registry.bind(("127.0.0.1", 0))
        name = f"127.0.0.1:{no_registry.getsockname()[1]}/absent"
        with pytest.raises(Unavailable, match=f"could not pull the image {name}"):
            start(arena.sandbox(image=name))


@pytest.mark.parametrize(
    "interfere",
    [lambda container: container.kill(), lambda container: container.remove(force=True, v=True)],
    ids=["killed", "removed"],
)
def test_a_container_stopped_from_outside_costs_the_bot_nothing(arena, interfere):
    class Interfering(Log):
        def printed(self, text):
            [container] = [each for each in arena.containers() if "thinking" in str(each.top())]
            interfere(container)

    sandbox, log = arena.sandbox(), Interfering()
    bot = sandbox.build(script_bot("exec sh -c 'echo thinking >&2; sleep 600; :'"), log)
    other = sandbox.build(python_bot(), log)
    entrants = {"a": lambda: sandbox.launch(bot, log), "b": lambda: sandbox.launch(other, Log())}
    with pytest.raises(Unavailable):
        play(entrants, 1)
    assert "forfeits" not in log.faults


def _work_until_killed(arena_id, image, started):
    sandbox = Arena(arena_id, image, None).sandbox(owner="killed")
    supervisor = sandbox.launch(sandbox.build(script_bot("sleep 600"), Log()), Log())
    supervisor.start()
    started.set()
    signal.pause()


def test_only_this_arenas_orphans_are_removed(arena):
    processes = multiprocessing.get_context("spawn")
    started = processes.Event()
    worker = processes.Process(target=_work_until_killed, args=(arena.id, arena.image, started))
    worker.start()
    try:
        assert started.wait(120)
    finally:
        worker.kill()
        worker.join()
    labels = {"gin-arena.arena": arena.id, "gin-arena.owner": "killed"}
    arena.client.volumes.create(labels=labels)
    sandbox, neighbour = arena.sandbox(), Arena(f"{arena.id}-2", arena.image, arena.client)
    with closing(start(sandbox)), closing(start(neighbour.sandbox(owner="killed"))):
        assert sandbox.remove_orphans(lambda owner: owner == "worker") == 1
        assert [each.labels["gin-arena.owner"] for each in arena.containers()] == ["worker"]
        assert len(arena.volumes()) == len(neighbour.containers()) == 1


def test_an_image_that_has_numpy_is_used_as_it_is(arena):
    with closing(start(arena.sandbox(pip=("numpy",)))):
        used = {container.attrs["Image"] for container in arena.containers()}
    assert used == {arena.client.images.get(arena.image).id}


def test_a_missing_package_is_added_to_the_image_once(arena):
    wheel = {
        "extra.py": b"WORD = 'installed'",
        "extra-1.dist-info/METADATA": b"Metadata-Version: 2.1\nName: extra\nVersion: 1\n",
        "extra-1.dist-info/WHEEL": b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
        "extra-1.dist-info/RECORD": b"",
    }
    offline = arena.client.containers.create(arena.image, "true", network_mode="none")
    offline.put_archive("/", write_tar({"w": {"extra-1-py3-none-any.whl": write_zip(wheel)}}))
    base = offline.commit(changes="ENV PIP_NO_INDEX=1 PIP_FIND_LINKS=/w")
    offline.remove()
    used = []
    try:
        for _ in range(2):
            sandbox, log = arena.sandbox(image=base.id, pip=("extra==1",)), Log()
            upload = {"a.py": f"import extra; assert extra.WORD{python_source()}".encode()}
            with closing(sandbox.launch(sandbox.build(upload, log), log)) as supervisor:
                supervisor.start()
                used.append(arena.containers()[0].attrs["Image"])
        assert used[0] == used[1] != base.id
    finally:
        arena.client.images.remove(used[0] if used else base.id, force=True)
