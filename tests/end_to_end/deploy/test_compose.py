"""The Compose stack, as an organiser runs it."""

import ssl
import subprocess
from contextlib import ExitStack, closing, suppress
from functools import partial
from hashlib import sha256
from http.client import HTTPSConnection

import docker
import pytest
from google.protobuf.empty_pb2 import Empty

from arena.address import Address
from arena.client.connection import Connection
from arena.errors import Unavailable
from arena.server.store import keys
from arena.v1.arena_pb2 import CompetitionName
from tests import patient_http
from tests.end_to_end.deploy.proxy import DEPLOY
from tests.end_to_end.deploy.stack import Stack, compose_command
from tests.end_to_end.uploads.entrants import remove_sandboxes, sandboxes, three_languages
from tests.server.sandbox.images import base_image_or_skip
from tools.harness import command
from tools.harness.running import kill
from tools.harness.waiting import eventually

GAMES = 40
PARTS = ["api", "referee", "scheduler", "worker", "worker"]


@pytest.mark.timeout(1800)  # it builds images, and shares the cores with the other tests
def test_the_stack_plays_loses_a_worker_and_keeps_everything(tmp_path):
    image, arena = base_image_or_skip(), partial(command.run_json, tmp_path)
    with ExitStack() as cleanup:
        engine = cleanup.enter_context(closing(docker.from_env()))
        after_down = cleanup.enter_context(ExitStack())
        stack = cleanup.enter_context(Stack(tmp_path, image, engine))
        invite = start(stack)
        assert "cat /data/admin.invite" in stack.compose("logs", "setup")
        arena_id = redis_cli(stack, "hget", keys.META, "id")
        after_down.callback(remove_sandboxes, engine, arena_id)
        check_redis(stack)
        check_site(stack, invite)
        arena("login", invite)
        admin = cleanup.enter_context(Connection(invite))

        token = arena("submit", "far", "--remote")["token"]
        connect = [*command.ARENA, "connect", "simple", "--token", token]
        cleanup.callback(kill, subprocess.Popen(connect, env=command.environment(tmp_path)))
        uploads = three_languages(tmp_path)
        for name, bot in uploads.items():
            arena("submit", name, bot)

        def games():
            return admin.call(admin.public.GetResults, CompetitionName(name="cup")).games

        arena("tournament", "create", "cup", "far", *uploads, "--games", GAMES, "--rule=target=20")
        owners = set()

        def owner_midway():
            now = set(sandboxes(engine, arena_id).values())
            owners.update(now)
            return len(owners) == 2 and games() and now

        lost = eventually(owner_midway).pop()
        host_name = lost.partition("@")[2].partition("/")[0]
        engine.api.kill(host_name)  # which is the container's id
        assert games() < 6 * GAMES
        results = arena("tournament", "show", "cup", "--wait")
        assert {
            row["bot"]: (row["wins"] + row["losses"] + row["draws"], row["forfeits"])
            for row in results["standings"]
        } == dict.fromkeys(["far", *uploads], (3 * GAMES, 0))
        # The other worker keeps its own for a while, and removes them as it stops.
        eventually(lambda: lost not in sandboxes(engine, arena_id).values())
        check_survivors(stack)

        arena("replay", "download", "--out", "before.jsonl")
        stack.compose("down")
        assert not stack.containers() and not sandboxes(engine, arena_id)
        stack.set(web_tls="false")
        assert start(stack) == invite
        check_proxy_is_believed(stack, invite)
        eventually(lambda: arena("status").get("last_backup"))
        assert arena("tournament", "show", "cup")["standings"] == results["standings"]
        arena("replay", "download", "--out", "after.jsonl")
        replays = (tmp_path / "after.jsonl").read_text()
        assert replays == (tmp_path / "before.jsonl").read_text()
        assert len(replays.splitlines()) == 6 * GAMES
        check_a_worker_can_join(arena, tmp_path)
        again = arena("tournament", "create", "again", "far", "jvm", "--games", 2, "--wait")
        assert (again["games"], [row["forfeits"] for row in again["standings"]]) == (2, [0, 0])


def test_the_unencrypted_site_alone_is_opened_on_loopback(tmp_path):
    base_image_or_skip()

    def published(web_tls):
        settings = command.environment(tmp_path, publish_on="192.0.2.1", web_tls=web_tls)
        config = subprocess.check_output([*compose_command(), "config"], cwd=DEPLOY, env=settings)
        return config.count(b"192.0.2.1"), config.count(b"127.0.0.1")

    ports, on_loopback = published("true")
    assert on_loopback == 0 and published("false") == (ports - 1, 1)


def start(stack):
    """Returns the admin's invite, once every part is up."""
    stack.compose("up", "--detach")

    def invite():
        with suppress(AssertionError):
            return stack.inside("api", "cat", "/data/admin.invite")

    def all_are_up():
        with suppress(Unavailable), Connection(address) as admin:
            parts = admin.call(admin.public.GetStatus, Empty()).parts
            assert not [part.sandbox_problem for part in parts if part.sandbox_problem]
            return [part.kind for part in parts] == PARTS

    address = Address.parse(eventually(invite, every=1))
    assert address.target == f"127.0.0.1:{stack.port}"
    eventually(all_are_up, every=0.5)
    return address


def redis_cli(stack, *words):
    password = stack.inside("redis", "cat", "/secrets/redis.conf").split()[1]
    return stack.inside("redis", "redis-cli", "-a", password, *words).strip()


def check_redis(stack):
    assert "NOAUTH" in stack.inside("redis", "redis-cli", "ping")
    wanted = {"appendonly": "yes", "appendfsync": "always", "maxmemory-policy": "noeviction"}
    said = redis_cli(stack, "config", "get", *wanted).split()
    assert dict(zip(said[::2], said[1::2], strict=True)) == wanted


def check_site(stack, invite):
    certificate = ssl.get_server_certificate(("127.0.0.1", stack.web_port))
    assert sha256(ssl.PEM_cert_to_DER_cert(certificate)).hexdigest() == invite.trust
    pinned = ssl.create_default_context(cadata=certificate)
    with closing(HTTPSConnection("127.0.0.1", stack.web_port, context=pinned)) as site:
        site.request("GET", "/metrics", headers={"Authorization": f"Bearer {invite.token}"})
        assert (metrics := site.getresponse()).status == 200 and metrics.read()
        site.request("GET", "/docs/examples/policy_bot.py")
        assert site.getresponse().status == 200


def check_proxy_is_believed(stack, invite):
    headers = {"Authorization": f"Bearer {invite.token}", "X-Forwarded-Proto": "https"}
    page = patient_http.get(f"http://127.0.0.1:{stack.web_port}/start", headers=headers)
    assert f"https://127.0.0.1:{stack.web_port}/gin_arena-" in page.text
    assert "--trusted-host" not in page.text


def check_a_worker_can_join(arena, tmp_path):
    invite = arena("admin", "worker", "invite", "lab")["invite"]
    words = [*command.ARENA, "host", "worker", "--invite", invite]
    worker = subprocess.Popen(words, env=command.environment(tmp_path))
    try:
        eventually(lambda: arena("admin", "worker", "list")["workers"][0]["connected"])
        worker.terminate()
        assert worker.wait(60) == 0
    finally:
        kill(worker)


def check_survivors(stack):
    def health():
        return [container.health for container in stack.containers()]

    eventually(lambda: health() == ["healthy"] * 5, every=2)  # Redis, and one of each part
    for container in stack.containers():
        status = container.exec_run(["cat", "/proc/1/status"]).output.decode()
        assert "0" not in status.partition("Uid:")[2].split()[:4], container.name
