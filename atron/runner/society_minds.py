"""The minds of a society in one process: how each is made, stepped, saved and brought back.

Whenever a user's mind runs, `ATRON_HOME` names that robot's folder, as in a process of its own.
"""

import contextlib
import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from atron.base.errors import AtronError
from atron.protocol.senses import Act, Percept, Position, Word
from atron.robot.interface import AnyMind, check_user_code, create_mind, find_class, plain, restore
from atron.robot.mind import Mind
from atron.robot.snapshot import older, saved_bytes
from atron.scenario import Scenario

Homes = Callable[[str], Path]
PUPPET = f"{__name__}:Puppet"


class Puppet:
    """Stands in for the mind of a robot that is steered from outside, by `World.act`."""

    def __init__(self, seed: int) -> None:
        pass

    def step(self, percept: Percept) -> Act:
        return Act(percept.position)

    def save(self) -> bytes:
        return b""

    def load(self, saved: bytes) -> None:
        """It has nothing to remember."""


class _CheckedAct(msgspec.Struct, array_like=True):
    position: Position
    word: Word | None


class Minds:
    def __init__(self, scenario: Scenario, seed: int, homes: Homes | None = None) -> None:
        """Without `homes`, the robots' folders are temporary, and end with this object."""
        self.scenario, self.seed, self._homes = scenario, seed, homes
        self.by_name: dict[str, AnyMind] = {}
        self._kept: dict[str, bytes] = {}  # as "name@tick": those that the schedule will want back
        self._ages: dict[
            str, tuple[int, int]
        ] = {}  # of users' minds, with their last percept's tick
        self._folders: dict[str, str] = {}

    def add(self, name: str, mind: AnyMind | None = None) -> None:
        self.by_name[name] = self._made(name) if mind is None else mind
        self._ages.pop(name, None)

    def age_of(self, name: str) -> int:
        mind = self.by_name[name]
        return mind.age if isinstance(mind, Mind) else self._ages.get(name, (0, 0))[0]

    def step(self, percepts: Mapping[str, Percept]) -> dict[str, _CheckedAct]:
        acts = {}
        with _home_restored():
            for name, percept in percepts.items():
                os.environ["ATRON_HOME"] = self._folder(name)
                act = self.by_name[name].step(percept)
                try:
                    acts[name] = msgspec.convert(plain(act), _CheckedAct)
                except (ValueError, TypeError) as error:
                    raise AtronError(f"{name} gave a bad act, {act!r}: {error}") from None
                age, last = self._ages.get(name, (0, 0))
                self._ages[name] = older(age, last, percept.tick), percept.tick
        return acts

    def keep(self, name: str, tick: int) -> None:
        self._kept[f"{name}@{tick}"] = self._saved(name)
        if name in self._ages:
            self._ages[f"{name}@{tick}"] = self._ages[name]

    def restore(self, name: str, from_tick: int | None, drift: float) -> None:
        """Replace a mind by itself as it was kept, or as it is, woken in a world that moved on."""
        key = f"{name}@{from_tick}" if from_tick else name
        saved, mind = self._kept[key] if from_tick else self._saved(name), self._made(name)
        with self._at_home(name):
            restore(mind, saved, drift)
        self.by_name[name] = mind
        if key in self._ages:
            self._ages[name] = self._ages[key]

    def change(self, changes: Mapping[str, Any]) -> None:
        """Give new `mind.*` settings. A mind with settings of its own keeps the others of them."""
        old, self.scenario = self.scenario.mind, self.scenario.changed(changes)
        check_user_code(self.scenario.mind, *self.scenario.minds.values())
        for name, mind in self.by_name.items():
            if self._is_scenarios(name):
                self._load(name, self._saved(name))
            elif type(mind) is Mind:
                own = self.scenario
                if mind.settings != old:
                    own = own.model_copy(update={"mind": mind.settings}).changed(changes)
                self.by_name[name] = Mind(0, own.mind)
                self.by_name[name].load(mind.save())

    def save(self) -> dict[str, Any]:
        minds = {name: self._saved(name) for name in self.by_name}
        ages = {key: [*age] for key, age in self._ages.items()}
        return {"minds": minds, "kept": dict(self._kept), "ages": ages}

    def load(self, saved: Mapping[str, Any], tick: int) -> None:
        """The first release stored no ages, and took the tick for the age of a user's mind."""
        for name, state in saved["minds"].items():
            self._load(name, state)
        self._kept = dict(saved["kept"])
        ages = saved.get("ages", dict.fromkeys(filter(self._is_scenarios, self.by_name), (tick, 0)))
        self._ages = {key: (age, last) for key, (age, last) in ages.items()}

    def __getstate__(self) -> dict[str, Any]:
        """A user's mind is kept by its own `save`, with the files of its temporary home."""
        minds = {
            name: self._saved(name)
            if self._is_scenarios(name) and not isinstance(mind, Mind)
            else mind
            for name, mind in self.by_name.items()
        }
        files = {
            (name, path.relative_to(folder)): path.read_bytes()
            for name, folder in (self._folders.items() if self._homes is None else ())
            for path in Path(folder).rglob("*")
            if path.is_file()
        }
        kept = {key: getattr(self, key) for key in ("scenario", "seed", "_kept", "_ages")}
        return {"kept": kept, "minds": minds, "files": files}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state["kept"], _homes=None, by_name={}, _folders={})
        for (name, path), content in state["files"].items():
            (self._folder(name) / path).parent.mkdir(parents=True, exist_ok=True)
            (self._folder(name) / path).write_bytes(content)
        for name, mind in state["minds"].items():
            if isinstance(mind, bytes):
                self._load(name, mind)
            else:
                self.by_name[name] = mind

    def _made(self, name: str) -> AnyMind:
        with self._at_home(name):
            return create_mind(name, self.seed, self.scenario.mind, self.scenario.mind_of(name))

    def _load(self, name: str, saved: bytes) -> None:
        mind = self._made(name)
        with self._at_home(name):
            mind.load(saved)
        self.by_name[name] = mind

    def _saved(self, name: str) -> bytes:
        with self._at_home(name):
            return saved_bytes(name, self.by_name[name].save())

    def _is_scenarios(self, name: str) -> bool:
        """Whether this robot's mind is of the user's class that the scenario names for it."""
        kind = self.scenario.mind_of(name)
        return kind is not None and type(self.by_name[name]) is find_class(kind)

    @contextlib.contextmanager
    def _at_home(self, name: str) -> Iterator[None]:
        if self.scenario.mind_of(name) in (None, PUPPET) and name not in self._folders:
            yield
            return
        with _home_restored():
            os.environ["ATRON_HOME"] = self._folder(name)
            yield

    def _folder(self, name: str) -> str:
        if name not in self._folders:
            folder = self._homes(name) if self._homes else self._temporary / name
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._folders[name] = str(folder.resolve())
        return self._folders[name]

    @cached_property
    def _temporary(self) -> Path:
        folder = tempfile.mkdtemp(prefix="atron-homes-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return Path(folder)


@contextlib.contextmanager
def _home_restored() -> Iterator[None]:
    before = os.environ.get("ATRON_HOME")
    try:
        yield
    finally:
        if before is None:
            os.environ.pop("ATRON_HOME", None)
        else:
            os.environ["ATRON_HOME"] = before
