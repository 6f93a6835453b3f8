"""The fitted models of luck. tools/fit_luck fits them.

A stored game names the model that measured its luck, so a released model's file never changes, and
nor does what the code makes of it.
"""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from arena.analysis.lookahead import Floats


class Model(NamedTuple):
    layers: list[Floats]
    """Those of value_model.py. A layer's last column is its bias."""
    usual_policy: Floats
    """The numbers of a policy model that has seen none of its bot's choices."""
    usual_results: Floats
    """The odds of each result before the deal."""
    critic: Floats | None
    """The weights for kernel/c/luck_critic.h."""


@cache
def fitted_model(version: str) -> Model:
    with files("arena.analysis").joinpath("luck_models", f"{version}.npz").open("rb") as file:
        saved = dict(np.load(file))
    layers = [saved[name] for name in sorted(saved) if name.startswith("layer")]
    return Model(layers, saved["usual_policy"], saved["usual_results"], saved.get("critic"))
