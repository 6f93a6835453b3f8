"""In these Gymnasium environments, a learner plays an opponent of your choice.

Make one with `gymnasium.make("arena.gym:GinRummy-v0")`, or many games at once with
`gymnasium.make_vec` and the same name. See docs/training.md.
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
