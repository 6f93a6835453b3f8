"""How a function says which of the calls in proto/arena/v1 it answers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Answer:
    call: str
    function: Callable[..., Any]
    fields: Mapping[str, str] = field(default_factory=dict)
    door: bool = False
    uploading: bool = False


ANSWERS: list[Answer] = []


def answers(
    call: str, /, *, door: bool = False, uploading: bool = False, **fields: str
) -> Callable[[Function], Function]:
    """Makes a function the answer to a call, and leaves it as it is for other callers.

        @answers("Admin.Close", name="competition.name", kind="competition.kind")
        def close(store: Store, caller: Caller, name: str, kind: str, reason: str) -> Competition:

    A parameter whose type is Store, Caller, Address or the request's own is given that. Any other
    is given the request's field of the same name, or the one that `fields` names. Parameters after
    a `*` keep their defaults. It returns the reply, or the value of a reply that has one field.
    For a stream it returns an iterator of replies, or of the bytes of Chunks.

    It must take the Caller, unless it is a `door`, by which someone who has no token gets one.
    A token that can only upload is refused, unless the call is part of `uploading`.
    A worker's call is answered by a function of the Store, the Worker and the request.
    A call that waits, or receives a file, is answered by a coroutine in its subject's rpc.py,
    which takes a Call and the request.

    The server does not start unless each call has one answer whose types are the proto's.
    """

    def note(function: Function) -> Function:
        ANSWERS.append(Answer(call, function, fields, door, uploading))
        return function

    return note
