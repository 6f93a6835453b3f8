"""Docker goes away and comes back. Only a relay in front of it is ever cut."""

import os
import socket
import socketserver
import threading
from contextlib import closing, contextmanager, suppress
from tempfile import TemporaryDirectory

import docker

from tests.end_to_end.health.looking import await_alarm, await_all_well
from tests.end_to_end.uploads.entrants import (
    after_its_trial,
    python_file,
    remove_sandboxes,
    sandboxes,
)
from tests.server.sandbox.images import base_image_or_skip
from tools.harness.running import Arena
from tools.harness.waiting import eventually

ENGINE_SOCKET = os.environ.get("DOCKER_HOST", "/var/run/docker.sock").removeprefix("unix://")


@contextmanager
def docker_at(path):
    """The engine answers at this socket during the block, and every connection then breaks."""
    ends = []

    def carry(source, target):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                target.sendall(data)
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)

    def relay(near, *_):
        with socket.socket(socket.AF_UNIX) as far:
            ends.append(near)
            far.connect(ENGINE_SOCKET)
            back = threading.Thread(target=carry, args=(far, near))
            back.start()
            carry(near, far)
            back.join()

    with socketserver.ThreadingUnixStreamServer(path, relay) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        try:
            yield
        finally:
            os.remove(path)  # noqa: PTH107
            server.shutdown()
            for end in ends:
                with suppress(OSError):
                    end.shutdown(socket.SHUT_RDWR)


def test_a_worker_outlasts_docker_being_away_at_its_start_and_in_a_match(tmp_path, monkeypatch):
    image = base_image_or_skip()
    with closing(docker.from_env()) as engine, TemporaryDirectory(dir="/tmp") as short:
        relay = f"{short}/docker.sock"
        monkeypatch.setenv("DOCKER_HOST", f"unix://{relay}")
        with Arena(tmp_path, python_image=image) as arena:
            arena_id, worker = arena.store().id, arena.part("worker").pid
            try:
                outlast_two_outages(arena, relay, engine, arena_id)
                assert arena.part("worker").pid == worker
            finally:
                arena.stop()
                remove_sandboxes(engine, arena_id)
    assert "Traceback" not in arena.log.read_text()


def outlast_two_outages(arena, relay, engine, arena_id):
    def version():
        return arena.json("bots", "mine")["versions"][0]

    await_alarm(arena, "No worker can run uploads")
    slow = python_file(arena.folder, after_its_trial("time.sleep(3)"))
    sent = arena.json("submit", "mine", slow, "--no-wait")
    assert version()["state"] == "pending" and "is kept with its time" in version()["error"]

    with docker_at(relay):
        eventually(lambda: version()["state"] == "ready")
        assert version()["submitted_at"] == sent["submitted_at"]
        await_all_well(arena)
        arena.json("tournament", "create", "cup", "mine", "simple", "--games", 2)
        eventually(lambda: engine.api.containers(filters={"label": f"gin-arena.arena={arena_id}"}))
    eventually(lambda: "No worker can run uploads" in str(arena.status().problems))
    eventually(lambda: not arena.status().running)
    stranded = sandboxes(engine, arena_id).keys()
    assert stranded

    with docker_at(relay):
        results = arena.finished("cup")
        assert (results.games, [row.forfeits for row in results.standings]) == (2, [0, 0])
        eventually(lambda: stranded.isdisjoint(sandboxes(engine, arena_id)))
        await_all_well(arena)
