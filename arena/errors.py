"""Failures that a person can act on. Each carries one sentence, shown with no traceback."""


class ArenaError(Exception):
    """This is raised when a request cannot be met as it was made. Its message says why."""


class NotFound(ArenaError):
    """No such bot, competition, member or game."""


class Duplicate(ArenaError):
    """The name is taken."""


class Unauthenticated(ArenaError):
    """The token is missing, wrong or revoked."""


class Forbidden(ArenaError):
    """The token is good, but not for this."""


class OverLimit(ArenaError):
    """A stated limit would be passed."""


class Unavailable(ArenaError):
    """A part of the arena is down or full; the same request may work later."""
