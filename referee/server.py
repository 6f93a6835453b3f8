"""A listening referee, and the gRPC settings that every server of the arena shares."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from referee.limits import LARGEST_MESSAGE
from referee.pings import ping_timeouts
from referee.service import NAME, RefereeService

_OPTIONS = (
    ("grpc.so_reuseport", 0),  # or a second server would silently share the port
    ("grpc.max_receive_message_length", LARGEST_MESSAGE),
    ("grpc.max_concurrent_streams", 256),
    ("grpc.keepalive_time_ms", 3_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.http2.min_ping_interval_without_data_ms", 1_000),
    ("grpc.keepalive_permit_without_calls", 1),
)


class CannotListen(Exception):
    """The address is in use, or is not this machine's."""


def new_server(carries_files: bool = False) -> grpc.aio.Server:
    return grpc.aio.server(options=[*_OPTIONS, *ping_timeouts(carries_files)])


@asynccontextmanager
async def listening(
    server: grpc.aio.Server,
    services: Sequence[str],
    address: str,
    credentials: grpc.ServerCredentials | None,
) -> AsyncIterator[int]:
    """Serve, with health checks and reflection added, and yield the port."""
    checks = health.aio.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    for service in services:
        await checks.set(service, health_pb2.HealthCheckResponse.SERVING)
    names = [*services, health.SERVICE_NAME, reflection.SERVICE_NAME]
    reflection.enable_server_reflection(names, server)
    try:
        if credentials:
            port = server.add_secure_port(address, credentials)
        else:
            port = server.add_insecure_port(address)
    except RuntimeError:
        raise CannotListen(f"Cannot listen on {address}: is the port in use?") from None
    earlier = asyncio.all_tasks()
    await server.start()
    try:
        yield port
    finally:
        await server.stop(grace=None)
        # gRPC prints a traceback for each stream that has not yet unwound when the loop ends.
        if streams := asyncio.all_tasks() - earlier:
            await asyncio.wait(streams, timeout=1)


@asynccontextmanager
async def running_referee(
    address: str, key: str, credentials: grpc.ServerCredentials | None = None
) -> AsyncIterator[int]:
    """Run a referee and yield its port. Workers must show `key` to open a match."""
    server, service = new_server(), RefereeService(key)
    server.add_generic_rpc_handlers([service.handlers()])
    async with (
        listening(server, [NAME], address, credentials) as port,
        asyncio.TaskGroup() as tasks,
    ):
        timekeeper = tasks.create_task(service.keep_time())
        yield port
        timekeeper.cancel()
