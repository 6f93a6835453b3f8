"""What is wrong with the machines that the parts run on. Only the staff are told their names."""

from collections.abc import Mapping, Sequence

from arena.presenters.status import roughly
from arena.presenters.text import first_few
from arena.server.store.live import name_of_part
from arena.v1.storage_pb2 import LivePart
from arena.v1.things_pb2 import Part

_WRONG_SECONDS = 10
_MOST_NAMES = 5


def machine_problems(parts: Sequence[LivePart], missed: Mapping[str, int]) -> list[str]:
    """For the staff. `missed` has the seconds for which each cut-off worker has been silent."""
    found = [
        f"The worker {name} is cut off. It was last heard {roughly(seconds)} ago, and did not say "
        "that it was stopping. Other workers take over its matches. Check its machine and network."
        for name, seconds in sorted(missed.items())
    ]
    clocks = {name_of_part(live.part.id): live.clock_ahead for live in parts}
    found += [
        f"The clock of {name} is {roughly(abs(ahead))} {'ahead of' if ahead > 0 else 'behind'} "
        "the arena's, which is that of Redis's machine. Deadlines follow the arena's. Set both "
        "clocks from the network."
        for name, ahead in sorted(clocks.items())
        if abs(ahead) > _WRONG_SECONDS
    ]
    for what in sorted({what for live in parts for what in live.unreachable}):
        names = sorted({name_of_part(live.part.id) for live in parts if what in live.unreachable})
        found.append(f"From {first_few(names, _MOST_NAMES)}, {what}")
    return found


def without_name(live: LivePart) -> LivePart:
    part = Part()
    part.CopyFrom(live.part)
    part.id = part.kind
    if part.invited:  # what another machine writes is for the staff to judge
        part.sandbox_problem = part.sandbox_problem and "It cannot run uploads."
        return LivePart(part=part)
    return LivePart(part=part, problem=live.problem.replace(live.part.id, f"one {part.kind}"))
