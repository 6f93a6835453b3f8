"""Redis under many threads, behind a link that dies in silence, and in a strange locale."""

import socket
import subprocess
from contextlib import ExitStack

import pytest

from arena.packaging.bot_files import write_files
from arena.server.hosting import own_redis
from arena.server.store import connection, pool
from arena.server.workers import broker
from tests.server.store.test_redis_urls import running_redis
from tools.harness.ports import free_port
from tools.harness.relay import Relay


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    port = free_port()
    with running_redis(tmp_path_factory.mktemp("redis"), "--bind", "127.0.0.1", "--port", port):
        yield f"127.0.0.1:{port}"


def use_at_once(client, connections):
    with ExitStack() as stack:
        for _ in range(connections):
            stack.enter_context(client.pipeline()).watch("any")
        return client.ping()


def test_connections_do_not_run_out(address):
    with connection.connect(f"redis://{address}") as client:
        assert use_at_once(client, 250)


def test_idle_connections_that_died_in_silence_cost_one_ping_and_no_write(address, monkeypatch):
    monkeypatch.setattr(pool, "_IDLE_SECONDS", 0)
    answers, ask = [], pool._answers
    with Relay(address) as relay, connection.connect(f"redis://{relay.address}") as client:
        use_at_once(client, 5)
        relay.silence()
        monkeypatch.setattr(pool, "_answers", lambda c: answers.append(ask(c)) or answers[-1])
        assert client.incr("count") == 1 and use_at_once(client, 5)
    assert answers.count(False) == 1


@pytest.mark.skipif(not hasattr(socket, "TCP_USER_TIMEOUT"), reason="Only Linux has the option.")
def test_the_system_watches_the_connections_of_the_store_and_of_the_queues(address):
    url = f"redis://{address}"
    with connection.connect(url) as store, broker.celery_app(url).connection() as queues:
        for client in store, queues.default_channel.client:
            with client.pipeline() as batch:
                batch.watch("any")
                options = socket.TCP_KEEPIDLE, socket.TCP_USER_TIMEOUT
                link = batch.connection._sock
                assert [link.getsockopt(socket.IPPROTO_TCP, each) for each in options] == [2, 5000]


def test_redis_is_given_a_locale_that_every_system_has(tmp_path, monkeypatch):
    """A script stands in for it, because only Redis 7.2 and later mind."""
    write_files({"redis-server": b'#!/bin/sh\necho "$LC_ALL"'}, tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("LC_ALL", "xx_XX.UTF-8")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(own_redis.redis_command(), **pipes, start_new_session=True) as server:
        assert server.stdout.readline() == b"C\n"
