"""A laboratory for first-person robot societies.

result = atron.run(ticks=20_000, seed=1)
print(result.summary["lexicon_score"])
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from atron.base.errors import AtronError
    from atron.lab.comparison import compare
    from atron.lab.experiments import experiment
    from atron.lab.sweeps.sweep import sweep
    from atron.monitor.tables import tables
    from atron.runner.launcher import fork, resume, run
    from atron.runner.result import Result
    from atron.runner.society import society

__all__ = [
    "AtronError",
    "Result",
    "compare",
    "experiment",
    "fork",
    "resume",
    "run",
    "society",
    "sweep",
    "tables",
]

# Each name is loaded when it is first used, so that a robot's process loads only a robot.
_HOMES = {
    "AtronError": "atron.base.errors",
    "Result": "atron.runner.result",
    "compare": "atron.lab.comparison",
    "experiment": "atron.lab.experiments",
    "fork": "atron.runner.launcher",
    "resume": "atron.runner.launcher",
    "run": "atron.runner.launcher",
    "society": "atron.runner.society",
    "sweep": "atron.lab.sweeps.sweep",
    "tables": "atron.monitor.tables",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'atron' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
