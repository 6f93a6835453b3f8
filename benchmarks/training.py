"""Steps per second of the PettingZoo environment against RLCard's gin-rummy.

Both play uniformly random legal actions, encode an observation at every step, and start a new
episode after each hand. They take turns in short rounds, timed in CPU seconds.
"""

import statistics
import time
from collections.abc import Iterator
from itertools import islice
from random import Random

import rlcard

from arena.training.environment import GinRummyEnv

ROUNDS = 15
STEPS = 10_000


def arena_steps(random: Random) -> Iterator[None]:
    env = GinRummyEnv(episode="hand")
    env.reset(seed=0)
    while True:
        for _ in env.agent_iter():
            seen, _, over, _, _ = env.last()
            if over:
                env.step(None)  # PettingZoo's farewell to an agent: timed, but not counted
            else:
                env.step(random.choice(seen["action_mask"].nonzero()[0].tolist()))
                yield
        env.reset()


def rlcard_steps(random: Random) -> Iterator[None]:
    env = rlcard.make("gin-rummy", config={"seed": 0})
    while True:
        seen, _ = env.reset()
        while not env.is_over():
            seen, _ = env.step(random.choice(list(seen["legal_actions"])))
            yield


def steps_per_second(steps: Iterator[None]) -> float:
    began = time.process_time()
    for _ in islice(steps, STEPS):
        pass
    return STEPS / (time.process_time() - began)


def main() -> None:
    ours, theirs = arena_steps(Random(0)), rlcard_steps(Random(0))
    rounds = [(steps_per_second(ours), steps_per_second(theirs)) for _ in range(ROUNDS)]
    ratios = [arena / other for arena, other in rounds]
    print(f"Medians of {ROUNDS} rounds of {STEPS:,} random steps, observations encoded")
    print(f"Gin Arena  {statistics.median(arena for arena, _ in rounds):8,.0f} steps/s")
    print(f"RLCard     {statistics.median(other for _, other in rounds):8,.0f} steps/s")
    print(f"Ratio      {statistics.median(ratios):8.1f}× ({min(ratios):.1f} to {max(ratios):.1f})")


if __name__ == "__main__":
    main()
