"""Fits a function to the call that it answers, as `answers` describes, or raises TypeError."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from inspect import Parameter, iscoroutinefunction, signature
from operator import attrgetter
from types import GenericAlias
from typing import Any

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message_factory import GetMessageClass

from arena.address import Address
from arena.proto_json import scalar_type
from arena.server.access.callers import Caller
from arena.server.access.calls import Answer
from arena.server.access.workers import Worker
from arena.server.api.calls import Call, in_thread
from arena.server.store import Store, bulk
from arena.server.store.connection import explained
from arena.v1.arena_pb2 import Chunk

Handler = Callable[[Call, Any], Awaitable[Any]]


def bind(method: MethodDescriptor, answer: Answer) -> Handler:
    function, declared = answer.function, signature(answer.function, eval_str=True)
    request, reply = GetMessageClass(method.input_type), GetMessageClass(method.output_type)
    takes = {p.name: p.annotation for p in declared.parameters.values() if not _is_left_out(p)}
    if iscoroutinefunction(function) or method.client_streaming:
        sent = GenericAlias(AsyncIterator, request) if method.client_streaming else request
        # A coroutine writes a stream's replies to the call's context.
        needed = [Call, sent], None if method.server_streaming else reply
        if ([*takes.values()], declared.return_annotation) != needed:
            raise TypeError(f"{answer.call} needs a coroutine with the types {needed}.")
        return function

    if Worker in takes.values():
        duty = [Store, Worker, request], reply
        if ([*takes.values()], declared.return_annotation) != duty:
            raise TypeError(f"{answer.call} needs a function with the types {duty}.")
        return lambda call, asked: call.as_worker(lambda who: function(call.store, who, asked))

    if (Caller in takes.values()) == answer.door:
        raise TypeError(f"{answer.call} must take the caller or be a door, and not both.")
    if unknown := answer.fields.keys() - takes.keys():
        raise TypeError(f"{answer.call} has no parameter called {unknown.pop()}.")
    readers = {
        name: _reader(answer, method.input_type, answer.fields.get(name, name), kind)
        for name, kind in takes.items()
        if kind not in (Store, Caller, Address, request)
    }
    as_reply = _writer(answer, method, declared.return_annotation)

    async def handle(call: Call, asked: Any) -> Any:
        caller = await call.admit(answer.door, answer.uploading)
        given = {Store: call.store, Caller: caller, Address: call.address, request: asked}
        arguments = [readers[n](asked) if n in readers else given[t] for n, t in takes.items()]
        if not method.server_streaming:
            return as_reply(await in_thread(function, *arguments))
        with call.transferring(caller), explained():
            # A download must not slow anyone else's calls and pages.
            async for part in bulk.in_the_gaps(await in_thread(function, *arguments)):
                await call.context.write(as_reply(part))
        return None

    return handle


def _is_left_out(parameter: Parameter) -> bool:
    return parameter.kind is Parameter.KEYWORD_ONLY and parameter.default is not Parameter.empty


def _reader(answer: Answer, message: Any, path: str, kind: object) -> Callable[[Any], Any]:
    for name in path.split("."):
        if not message or name not in message.fields_by_name:
            raise TypeError(f"The request of {answer.call} has no field called {path}.")
        message = (field := message.fields_by_name[name]).message_type
    if kind != (sent := _type_of(field, Sequence)):
        raise TypeError(f"The {path} of {answer.call} is {sent}, and not {kind}.")
    return attrgetter(path)


def _writer(answer: Answer, method: MethodDescriptor, returned: object) -> Callable[[Any], Any]:
    reply, (first, *others) = GetMessageClass(method.output_type), method.output_type.fields

    def returns(kind: type) -> bool:
        return returned == (GenericAlias(Iterator, kind) if method.server_streaming else kind)

    if returns(reply):
        return lambda value: value
    if (reply is Chunk or not others) and returns(_type_of(first, list)):
        return lambda value: reply(**{first.name: value})
    raise TypeError(f"{answer.call} replies with {reply.__name__}, and not {returned}.")


def _type_of(field: Any, many: type) -> Any:
    one = GetMessageClass(field.message_type) if field.message_type else scalar_type(field)
    return GenericAlias(many, one) if field.is_repeated else one
