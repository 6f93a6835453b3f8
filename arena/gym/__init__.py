"""Gymnasium environments in which a learner plays a chosen opponent. See docs/training.md.

Importing this registers `GinRummy-v0`, and `gymnasium.make("arena.gym:GinRummy-v0")` imports it.
"""

try:
    import gymnasium
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "These environments need Gymnasium: pip install 'gin-arena[gymnasium]'", name=error.name
    ) from None

from arena.gym.single import GinRummyGymEnv
from arena.gym.vector import GinRummyVectorEnv

__all__ = ["GinRummyGymEnv", "GinRummyVectorEnv"]

gymnasium.register(
    "GinRummy-v0",
    entry_point="arena.gym:GinRummyGymEnv",
    vector_entry_point="arena.gym:GinRummyVectorEnv",
)
