"""A command that is run again, because its answer never came, is not carried out twice."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from typing import Any, NamedTuple

import grpc

from arena.client.login import login_file
from arena.errors import ArenaError
from arena.files import replacing

# Any call that is named otherwise is taken to change something.
_READS = ("Describe", "Export", "Find", "Get", "List")


class _Details(NamedTuple):
    method: str
    timeout: float | None
    metadata: tuple[tuple[str, str | bytes], ...]


def was_answered(error: grpc.RpcError) -> bool:
    """Whether it is the arena's own refusal, and not a failure on the way."""
    return any(item.key == "arena-explained" for item in error.trailing_metadata() or ())


class RequestKeys(grpc.UnaryUnaryClientInterceptor):
    """Gives each changing call a random key, by which the arena knows a repeat of it.

    The key of a call that gets no answer is saved, for the next changing call if that is the same.
    """

    def intercept_unary_unary(
        self, continuation: Callable[[Any, Any], Any], details: grpc.ClientCallDetails, request: Any
    ) -> Any:
        if details.method.rpartition("/")[2].startswith(_READS):
            return continuation(details, request)
        metadata = tuple(details.metadata or ())
        sent = f"{details.method} {metadata}".encode()
        call = sha256(sent + request.SerializeToString(deterministic=True)).hexdigest()
        path, key = login_file().with_name("unanswered"), secrets.token_hex(16)
        with suppress(OSError, ValueError):
            saved_call, saved_key = path.read_text(encoding="ascii").split()
            key = saved_key if saved_call == call else key
        keyed = _Details(details.method, details.timeout, (*metadata, ("arena-request-key", key)))
        answered = False
        try:
            outcome = continuation(keyed, request)
            answered = outcome.code() is grpc.StatusCode.OK or (
                isinstance(outcome, grpc.RpcError) and was_answered(outcome)
            )
        finally:  # Ctrl-C loses an answer too
            with suppress(OSError, ArenaError):
                if answered:
                    path.unlink(missing_ok=True)
                else:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    with replacing(path, private=True) as file:
                        file.write(f"{call} {key}\n".encode())
        return outcome
