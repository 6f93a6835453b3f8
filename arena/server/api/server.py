"""Every service of proto/arena/v1 on one gRPC server."""

import asyncio
import importlib
import pkgutil
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import grpc
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from arena import v1
from arena.address import Address
from arena.errors import ArenaError
from arena.server.access.calls import ANSWERS, Answer
from arena.server.access.limits import Throttle
from arena.server.access.repeats import once
from arena.server.api.binding import Handler, bind
from arena.server.api.calls import Call
from arena.server.bots.rpc import Lobby, is_own_worker
from arena.server.store import Store
from arena.server.subjects import import_services
from referee.server import listening, new_server

METHODS: dict[str, MethodDescriptor] = {
    f"{service.name}.{method.name}": method
    for module in pkgutil.iter_modules(v1.__path__, "arena.v1.")
    if module.name.endswith("_pb2")
    for service in importlib.import_module(module.name).DESCRIPTOR.services_by_name.values()
    for method in service.methods
}

_SHORTEST_KEY = 32  # it is also the secret that the kept answer is encrypted by
_EXPLAINED = (("arena-explained", "1"),)  # the details are our sentence, and not gRPC's own
_KINDS: dict[tuple[bool, bool], Any] = {  # by whether the client streams, and the server
    (False, False): grpc.unary_unary_rpc_method_handler,
    (False, True): grpc.unary_stream_rpc_method_handler,
    (True, False): grpc.stream_unary_rpc_method_handler,
}


@asynccontextmanager
async def running_api(
    store: Store,
    address: Address,
    throttle: Throttle,
    listen: str,
    credentials: grpc.ServerCredentials | None,
    note_peer: Callable[[str], None] = lambda _: None,
) -> AsyncIterator[None]:
    """`address` is how the world reaches the arena, and `listen` is what it binds."""
    import_services()

    def new_call(context: Any) -> Call:
        call = Call(store, address, throttle, context)
        if not is_own_worker(call):  # which has another address for the API
            note_peer(context.peer())
        return call

    lobby = Lobby(store)
    services: dict[str, dict[str, Any]] = {}
    for method, handler in bind_all([*ANSWERS, Answer("Lobby.Wait", lobby.wait)]).items():
        service = services.setdefault(method.containing_service.full_name, {})
        service[method.name] = _served(method, handler, new_call)
    server = new_server(carries_files=True)
    server.add_generic_rpc_handlers(
        [grpc.method_handlers_generic_handler(*each) for each in services.items()]
    )
    with store.bots.arrivals.reporting():
        async with (
            listening(server, list(services), listen, credentials),
            asyncio.TaskGroup() as tasks,
        ):
            attendant = tasks.create_task(lobby.attend())
            yield
            attendant.cancel()


def bind_all(answers: Sequence[Answer]) -> dict[MethodDescriptor, Handler]:
    answered = [answer.call for answer in answers]
    if wrong := {
        call for call in [*METHODS, *answered] if answered.count(call) != (call in METHODS)
    }:
        raise TypeError(
            f"A call needs a place in the proto and one answer, unlike {sorted(wrong)}."
        )
    return {METHODS[answer.call]: bind(METHODS[answer.call], answer) for answer in answers}


def _served(method: MethodDescriptor, handler: Handler, new_call: Callable[[Any], Call]) -> Any:
    streams = method.client_streaming, method.server_streaming
    handler = handler if any(streams) else partial(_once, method, handler)

    async def serve(request: Any, context: Any) -> Any:
        try:
            return await handler(new_call(context), request)
        except grpc.aio.InternalError:
            return None  # how a write fails once its reader has gone
        except ArenaError as error:
            await context.abort(grpc.StatusCode[error.grpc_status], str(error)[:2000], _EXPLAINED)

    request, reply = GetMessageClass(method.input_type), GetMessageClass(method.output_type)
    return _KINDS[streams](serve, request.FromString, reply.SerializeToString)


async def _once(method: MethodDescriptor, handler: Handler, call: Call, request: Message) -> Any:
    """A call that comes with a request key acts once, however often it is sent."""
    if len(key := call.header("arena-request-key")) < _SHORTEST_KEY:
        return await handler(call, request)

    async def act() -> tuple[Message, bytes]:
        reply = await handler(call, request)
        return reply, reply.SerializeToString()

    async def again(kept: bytes) -> Message:
        return GetMessageClass(method.output_type).FromString(kept)

    # A repeat's token is not checked, because the first call may have replaced it.
    words = f"{key} {method.full_name} {call.header('authorization')}".encode()
    return await once(
        call.store, [words, request.SerializeToString(deterministic=True)], act, again
    )
