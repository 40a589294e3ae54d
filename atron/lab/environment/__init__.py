"""The world for learning agents (docs/environments.md). It needs the extra `atron[pettingzoo]`.

One step is one tick. Agents live by the rules of every robot: one that no event has woken keeps
its last observation, with `awake` 0, and walks on whatever its action is.
"""

try:
    from atron.lab.environment.parallel import AtronEnv, food_less_pain
except ModuleNotFoundError as error:
    raise ImportError(f"{error}. The environments need: pip install atron[pettingzoo]") from error

from atron.lab.environment.arrays import SILENT, STRIDE, observe, to_act
from atron.lab.environment.vector import AtronVectorEnv

parallel_env, vector_env = AtronEnv, AtronVectorEnv

__all__ = [
    "SILENT",
    "STRIDE",
    "AtronEnv",
    "AtronVectorEnv",
    "food_less_pain",
    "observe",
    "parallel_env",
    "to_act",
    "vector_env",
]
