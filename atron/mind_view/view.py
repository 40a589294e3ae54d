"""What the page draws: the present frame of a followed mind, and its earlier selves."""

import contextlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from atron.base.errors import AtronError
from atron.base.storage import is_occupied, numbered
from atron.mind_view.follower import Follower, Revive
from atron.mind_view.own_pictures import pictures
from atron.protocol.senses import Percept
from atron.robot.mind.mind import Mind
from atron.robot.mind.saved import unpack
from atron.robot.mind.settling import energy
from atron.robot.portrait import describe, portrait
from atron.robot.runtime.home import Home
from atron.robot.snapshot import Snapshot
from atron.runner.run_scenario import RunScenario
from atron.scenario import Scenario

MOST_SAMPLES = 400  # of the dispositions, besides those of the kept snapshots


class View:
    """`path` is a home, or one snapshot."""

    def __init__(self, path: Path, revive: Revive, scenario: Scenario | None = None) -> None:
        self._path, self._revive = path, revive
        self._home = Home(path if path.is_dir() else path.parent)
        self._schedule = RunScenario(scenario or Scenario(), 0).schedule
        self._follower = Follower(self._home, revive, self._schedule)
        self._selves: dict[str, dict[str, Any]] = {}
        self._samples: list[tuple[int, dict[str, float]]] = []

    def now(self, known: str = "") -> dict[str, Any]:
        """The frame, or only its `version` if that is the one `known`."""
        self._follower.catch_up()
        return {"version": known} if known == self._version() else self._frame()

    def still(self) -> dict[str, Any]:
        """The snapshot's frame and its earlier selves. Those, and its senses, need its home."""
        snapshot = Snapshot.read(self._path)
        if self._path != self._home.snapshot:
            self._follower.take(snapshot)
            return {"frame": self._frame() | {"selves": []}, "selves": {}}
        self._catch_up_if_running()
        frame = self._frame()
        return {"frame": frame, "selves": {key: self.earlier(key) for key in self._selves}}

    def present(self) -> Snapshot:
        """The snapshot. For a running robot, the one that it would take now."""
        snapshot, follower = Snapshot.read(self._path), self._follower
        if self._path != self._home.snapshot or not is_occupied(self._home.folder):
            return snapshot
        self._catch_up_if_running()
        if not (follower.mind or snapshot.kind):
            return snapshot
        saved = follower.mind.save() if follower.mind else snapshot.saved
        now = {"tick": follower.tick, "age": _age(follower), "act": follower.act, "saved": saved}
        return snapshot.model_copy(update=now)

    def earlier(self, key: str) -> dict[str, Any]:
        if key not in self._selves:
            raise AtronError("This robot has kept no such earlier self.")
        snapshot = Snapshot.read(self._home.folder / f"{key}.atron")
        other = Follower(self._home, self._revive, self._schedule)
        other.take(snapshot)
        return _inside(other)

    def _catch_up_if_running(self) -> None:
        """A built-in mind whose user's rule is not loaded cannot be taken beyond its snapshot."""
        follower = self._follower
        follower.catch_up(beyond_snapshot=False)
        assert follower.snapshot
        if (follower.mind or follower.snapshot.kind) and is_occupied(self._home.folder):
            follower.catch_up()

    def _version(self) -> str:
        return f"{self._follower.tick} {self._follower.snapshots_taken}"

    def _frame(self) -> dict[str, Any]:
        follower = self._follower
        frame = _inside(follower)
        if self._path in (self._home.folder, self._home.snapshot):
            self._find_selves()
        if frame["mind"]:
            self._sample(frame["tick"], frame["mind"]["dispositions"])
        past = [own for own in self._selves.values() if own["kept"] and own["dispositions"]]
        life = [(own["tick"], own["dispositions"]) for own in past if own["tick"] < frame["tick"]]
        sensed = follower.percept and msgspec.structs.asdict(follower.percept)
        return frame | {
            "version": self._version(),
            "has_diary": follower.has_diary,
            "percept": sensed and {name: sensed[name] for name in Percept.__struct_fields__},
            "act": follower.act and follower.act._asdict(),
            "moments": _moments(follower.moments),
            "last_return": _moments(follower.last_return),
            "hearings": [*follower.hearings],
            "life": sorted([*life, *self._samples], key=lambda sample: sample[0]),
            "selves": [*self._selves.values()],
        }

    def _sample(self, tick: int, dispositions: dict[str, float]) -> None:
        """They grow further apart with the ticks, and so stay few.

        One of tick 0 is not kept: a respawned mind of any age has that tick until it joins.
        """
        samples = self._samples = [sample for sample in self._samples if 0 < sample[0] < tick]
        if len(samples) > 1 and samples[-1][0] - samples[-2][0] < tick / MOST_SAMPLES:
            samples.pop()
        samples.append((tick, dispositions))

    def _find_selves(self) -> None:
        found = {}
        for folder in "kept", "replaced":
            for number, path in numbered(self._home.folder / folder, ".atron").items():
                key = f"{folder}/{number}"
                with contextlib.suppress(AtronError):
                    found[key] = self._selves.get(key) or _outline(key, Snapshot.read(path))
        self._selves = found


def revive_stock(snapshot: Snapshot) -> Mind | None:
    """Loads no code of a user's, whatever the snapshot names."""
    if snapshot.kind or unpack(snapshot.saved).settings.user_rules:
        return None
    return Mind.from_saved(snapshot.saved)


def _outline(key: str, snapshot: Snapshot) -> dict[str, Any]:
    dispositions = None
    with contextlib.suppress(AtronError):  # A subclass of the built-in mind has them too.
        dispositions = portrait(snapshot.model_copy(update={"kind": None}))["dispositions"]
    place = {"key": key, "kept": key.startswith("kept")}
    return place | {"tick": snapshot.tick, "age": snapshot.age, "dispositions": dispositions}


def _age(follower: Follower) -> int:
    return int(follower.mind.state["age"]) if isinstance(follower.mind, Mind) else follower.age


def _inside(follower: Follower) -> dict[str, Any]:
    snapshot, mind = follower.snapshot, follower.mind
    assert snapshot
    stock = own = None
    if isinstance(mind, Mind):
        stock = follower.attempt(lambda: describe(mind))
    elif snapshot.kind is None:  # A rule of the user's is not loaded; the snapshot still tells all.
        stock = portrait(snapshot)
        del stock["state"]
    if offer := getattr(mind, "portrait", None):
        own = follower.attempt(lambda: pictures(offer()))
    return {
        "name": snapshot.name,
        "kind": snapshot.kind,
        "tick": follower.tick,
        "age": _age(follower),
        "mind": stock,
        "own": own,
        "fault": follower.fault,
    }


def _moments(moments: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    return [
        {key: moment[key] for key in ("tick", "restored", "recalled")}
        | {"activation": moment["activation"].round(3).tolist()}
        | {"energy": energy(moment["weights"], moment["activation"])}
        for moment in moments
    ]
