"""What any mind must offer, and how one is born or brought back."""

import copy
import inspect
import operator
import pkgutil
import sys
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from atron.base.errors import AtronError, explained
from atron.base.rng import seed_for
from atron.protocol.senses import Act, Percept, Senses
from atron.robot.mind.mind import Mind, born_with
from atron.robot.mind.records import records_for
from atron.robot.mind.settings import MindSettings


@runtime_checkable
class AnyMind(Protocol):
    """A user's mind is a class with these methods, made as `Class(seed)`."""

    def step(self, percept: Percept) -> Act: ...

    def save(self) -> bytes: ...

    def load(self, saved: bytes) -> None: ...


def create_mind(name: str, seed: int, settings: MindSettings, kind: str | None = None) -> AnyMind:
    """The newborn `name` of the run with this `seed`. `kind` is `package.module:Class`."""
    own_seed = seed_for(seed, name)
    if kind is None:
        return Mind(own_seed, settings)
    found = find_class(kind)
    with born_with(settings):
        return found(own_seed, **_own_settings(found, settings))  # type: ignore[call-arg]


def check_user_code(settings: MindSettings, *kinds: str) -> None:
    """Load users' minds and the rules that `settings` name, and check the settings against them."""
    if settings.user_rules:
        search_working_directory()
        records_for(settings)
    find_minds(*kinds)
    taken = {key for kind in kinds for key in _own_settings(find_class(kind), settings)}
    for key in settings.own.keys() - taken if kinds else ():
        raise AtronError(f"mind.own.{key}: {' and '.join(kinds)} takes no argument of that name")


def _own_settings(found: type, settings: MindSettings) -> dict[str, Any]:
    """Those of `mind.own` that this class takes as keyword arguments."""
    _, *parameters = inspect.signature(found).parameters.values()
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        return copy.deepcopy(settings.own)
    return {
        p.name: copy.deepcopy(settings.own[p.name]) for p in parameters if p.name in settings.own
    }


def search_working_directory() -> None:
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))


def find_minds(*kinds: str) -> None:
    """Load users' classes; the working directory is searched too."""
    for kind in kinds:
        search_working_directory()
        find_class(kind)


def find_class(kind: str) -> type[AnyMind]:
    try:
        found = pkgutil.resolve_name(kind)
    except Exception as error:
        cause = explained(error, kind.partition(":")[0])
        raise AtronError(f"cannot load the mind {kind!r}: {cause}") from None
    if not (isinstance(found, type) and issubclass(found, AnyMind)):
        raise AtronError(f"the mind {kind!r} must be a class with methods step, save and load")
    try:
        inspect.signature(found).bind(0)
    except TypeError as error:
        raise AtronError(f"the mind {kind!r} must be made from a seed alone: {error}") from None
    return found


def plain(act: Act) -> Act:
    """With Python's own numbers, where a mind has given numpy's."""
    (x, y), word = act
    return Act((float(x), float(y)), None if word is None else operator.index(word))


def restore(mind: AnyMind, saved: bytes, drift: float = 0.0) -> None:
    """Bring a mind back into a world that has moved on. `load` alone is for an exact resume."""
    if drift and not isinstance(mind, Mind):
        raise AtronError("drift applies to the built-in mind only")
    mind.load(saved)
    if isinstance(mind, Mind):
        mind.disturb(drift)


def warm_up() -> None:
    """Load the built-in mind's kernels, or compile them if this is the first time ever."""
    Mind(0).respond(Senses())
