"""A run's folder, and the run.json in it that says what the run is (docs/formats.md)."""

import contextlib
import json
import os
import secrets
import shutil
import time
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, BinaryIO, Literal, NotRequired, Self

from pydantic import BaseModel, ConfigDict, Field, StrictInt, ValidationError, with_config
from typing_extensions import TypedDict

from atron.base.errors import AtronError
from atron.base.migration import Versions
from atron.base.provenance import provenance
from atron.base.settings import explain
from atron.base.storage import occupy, write_whole
from atron.protocol.keys import Keyring
from atron.runner.sandbox.known_folders import remember

RESERVE = 32 * 2**20  # bytes of disk
_OWN_NAMES = "run.json", "world.jsonl", "segments", "robots"

Tick = Annotated[StrictInt, Field(ge=0)]


def _1_to_2(config: dict[str, Any]) -> dict[str, Any]:
    """Format 1 stored the default deadline as if it had been asked for, and no provenance."""
    made = {"tick": 0, "version": "0.1.0", "code": "", "arithmetic": ""}
    default = {"deadline": None} if config.get("deadline") == 2 else {}
    return config | default | {"supervised": True, "replayed": [], "provenance": [made]}


VERSIONS = Versions("run", [_1_to_2])


class Fork(TypedDict):
    tick: Tick
    settings: dict[str, Any]


@with_config(extra="allow")
class Header(TypedDict):
    kind: Literal["header"]
    format: StrictInt
    seed: StrictInt
    scenario: dict[str, Any]
    forks: NotRequired[list[Fork]]


@with_config(extra="allow")
class Replayed(TypedDict):
    tick: Tick
    change: str


class ProvenanceEntry(TypedDict):
    """What has made the ticks after `tick`."""

    tick: Tick
    version: str
    code: str
    arithmetic: str


class RunConfig(BaseModel):
    model_config = ConfigDict(frozen=True)

    run: str = Field(pattern=r"^[0-9a-f]{1,32}$")
    header: Header
    """The first record of the log: the seed and the whole scenario."""
    ticks: Tick | None
    """The tick that it was last asked to reach."""
    rate: float | None
    deadline: float | None
    in_process: bool
    supervised: bool
    """False once `atron world` has run any of its ticks, with robots that could be anywhere."""
    replayed: list[Replayed]
    """Entries of a schedule, for what users did by hand in ticks that have to be run again."""
    provenance: list[ProvenanceEntry]

    @classmethod
    def new(cls, **fields: Any) -> Self:
        return cls(**{"replayed": [], "provenance": []} | fields | {"run": secrets.token_hex(6)})

    def made_here(self, since: int) -> bool:
        """Whether the ticks after `since` come from this code, and this machine's arithmetic."""
        first = sum(made["tick"] <= since for made in self.provenance) - 1
        now = provenance()
        return all(
            (made["code"], made["arithmetic"]) == (now.code, now.arithmetic)
            for made in self.provenance[max(0, first) :]
        )


class RunFolder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.world = self.path / "world"
        self._keys = self.world / "keys"
        self._file = self.path / "run.json"

    @classmethod
    @contextlib.contextmanager
    def creating(cls, out: str | os.PathLike[str] | None, config: RunConfig) -> Iterator[Self]:
        """A new run, which an error takes away again.

        The config comes first, and all else follows from it, so after a kill it can be resumed.
        """
        folder = cls(out or Path("runs", f"{time.strftime('%Y%m%d-%H%M%S')}-{config.run[:4]}"))
        before = folder._claim()
        try:
            folder.write(config)
            with folder.occupied():
                yield folder
        except BaseException as error:
            for path in {*folder.path.iterdir()} - (before or set()):
                shutil.rmtree(path) if path.is_dir() else path.unlink()
            if before is None:
                folder.path.rmdir()
            if isinstance(error, OSError):
                raise AtronError(f"cannot make {folder.path}: {error}.") from None
            raise

    @classmethod
    def create(cls, out: str | os.PathLike[str] | None, config: RunConfig) -> Self:
        with cls.creating(out, config) as folder:
            return folder

    def _claim(self) -> set[Path] | None:
        """Take a folder that holds no run. Returns what was in it, or None if it is new."""
        try:
            before = {*self.path.iterdir()} if self.path.exists() else None
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not any((self.path / name).exists() for name in _OWN_NAMES):
                with contextlib.suppress(OSError):  # It is left from a start that was killed.
                    if time.time() > self.world.stat().st_mtime + 1:
                        self.world.rmdir()
                with contextlib.suppress(FileExistsError):  # Of two processes, one succeeds.
                    self.world.mkdir(mode=0o700)
                    return before
        except OSError as error:
            raise AtronError(f"cannot make the folder {self.path}: {error.strerror}.") from None
        resume = f", or go on with `atron resume {self.path}`" if self.holds_run() else ""
        raise AtronError(f"{self.path} already holds a run. Choose another --out{resume}.")

    def holds_run(self) -> bool:
        return os.path.exists(self._file)  # noqa: PTH110 (Path.exists raises if a name is too long)

    def write(self, config: RunConfig) -> None:
        fields = {"format": VERSIONS.current} | config.model_dump()
        write_whole(self._file, json.dumps(fields, indent=1).encode())
        self.config = config
        remember(self.path)

    def update(self, **fields: Any) -> None:
        if (config := self.config.model_copy(update=fields)) != self.config:
            self.write(config)

    def note_provenance(self, tick: int) -> None:
        """The ticks after this one will be made here."""
        earlier = [made for made in self.config.provenance if made["tick"] < tick]
        now = provenance()._asdict()
        is_new = not earlier or not now.items() <= earlier[-1].items()
        self.update(provenance=earlier + [{"tick": tick} | now] * is_new)

    @cached_property
    def config(self) -> RunConfig:
        try:
            fields = json.loads(self._file.read_bytes())
            fields = VERSIONS.upgrade(fields, fields.get("format"), self._file)
            return RunConfig.model_validate(fields)
        except (FileNotFoundError, NotADirectoryError):
            raise AtronError(f"there is no run in {self.path}: it has no run.json.") from None
        except OSError as error:
            raise AtronError(f"cannot read {self._file}: {error.strerror}.") from None
        except ValidationError as error:
            raise AtronError(f"{self._file} is damaged: {explain(error)}.") from None
        except (ValueError, AttributeError, RecursionError):
            raise AtronError(f"{self._file} is damaged: it holds no JSON object.") from None

    def occupied(self, patience: float = 5.0) -> BinaryIO:
        """Be the one process that runs it. The patience is for one that is still stopping."""
        remember(self.path)
        return occupy(self.world, f"the run in {self.path} is still going.", patience)

    def require_room(self) -> None:
        """A run stops while it can still do so in good order."""
        disk = shutil.disk_usage(self.path)
        if disk.free < min(RESERVE, disk.total // 8):
            raise AtronError(
                f"the disk of {self.path} is nearly full, so the run has stopped. "
                f"Make room, and go on with `atron resume {self.path}`."
            )

    def make_keys(self) -> None:
        """Only for the process that occupies the folder."""
        if not self.has_keys():
            Keyring.create(self._keys)

    def has_keys(self) -> bool:
        return Keyring.is_in(self._keys)

    def keyring(self) -> Keyring:
        try:
            return Keyring(self._keys)
        except OSError as error:
            raise AtronError(f"cannot read the keys in {self._keys}: {error.strerror}.") from None

    def logged(self) -> int:
        from atron.monitor import log  # A robot's process needs nothing of the monitor.

        return log.Log(self.path).last_tick if (self.path / log.NAME).exists() else 0

    def home(self, name: str) -> Path:
        return self.path / "robots" / name

    def homes_of(self, name: str) -> tuple[Path, Path]:
        """Where a robot lives if it is the run's own, and where if it is a guest."""
        return self.home(name), self.path / "guests" / name

    def residents(self) -> list[str]:
        return [home.name for home in self.path.glob("robots/*") if home.is_dir()]

    def down(self) -> list[str]:
        return [mark.stem for mark in self.world.glob("*.down")]

    def down_mark(self, name: str) -> Path:
        """A file that exists while the robot is to stay down. If not empty, it names a fault."""
        return self.world / f"{name}.down"
