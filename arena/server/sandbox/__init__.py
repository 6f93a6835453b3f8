"""Builds and runs uploaded bots, in containers. docs/uploads.md says what a bot may do there."""

from collections.abc import Mapping

from arena.server.sandbox.contained import ContainerSandbox
from arena.server.sandbox.engine import Engine, NoDocker
from arena.server.sandbox.runtimes import Runtime, read_runtimes
from arena.server.sandbox.sandbox import Sandbox
from arena.server.sandbox.trusted import ProcessSandbox

__all__ = ["NoDocker", "Runtime", "Sandbox", "open_sandbox", "read_runtimes"]


def open_sandbox(
    *,
    arena_id: str,
    owner: str,
    runtimes: Mapping[str, Runtime],
    trust_uploads: bool,
    accept_missing_limits: bool,
) -> Sandbox:
    """Raises Unavailable if bots cannot be contained. Containers are labelled with both names."""
    if trust_uploads:
        return ProcessSandbox(runtimes)
    return ContainerSandbox(runtimes, Engine(arena_id, owner, accept_missing_limits))
