"""Failures that a person can act on. Each carries one sentence, shown with no traceback."""


class ArenaError(Exception):
    """This is raised when a request cannot be met as it was made. Its message says why."""

    # A name and a number, because every command imports this and gRPC is slow to import.
    grpc_status = "INVALID_ARGUMENT"
    """This is the name of the gRPC status with which an arena reports it."""
    http_status = 400
    """This is the HTTP status with which an arena's site reports it."""


class NotFound(ArenaError):
    """No such bot, competition, member or game."""

    grpc_status, http_status = "NOT_FOUND", 404


class Duplicate(ArenaError):
    """The name is taken."""

    grpc_status, http_status = "ALREADY_EXISTS", 409


class Unauthenticated(ArenaError):
    """The token is missing, wrong or revoked."""

    grpc_status, http_status = "UNAUTHENTICATED", 401


class Forbidden(ArenaError):
    """The token is good, but not for this."""

    grpc_status, http_status = "PERMISSION_DENIED", 403


class OverLimit(ArenaError):
    """A stated limit would be passed."""

    grpc_status, http_status = "RESOURCE_EXHAUSTED", 429


class Unavailable(ArenaError):
    """A part of the arena is down or full; the same request may work later."""

    grpc_status, http_status = "UNAVAILABLE", 503


def sent_as(grpc_status: str) -> type[ArenaError]:
    """The kind of error that an arena answers with this status.

    >>> sent_as("NOT_FOUND").__name__, sent_as("INVALID_ARGUMENT").__name__
    ('NotFound', 'ArenaError')
    """
    kinds: list[type[ArenaError]] = [ArenaError, *ArenaError.__subclasses__()]
    return next((kind for kind in kinds if kind.grpc_status == grpc_status), ArenaError)
