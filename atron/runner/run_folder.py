"""A run's folder, and the charter in it that says what the run is (docs/formats.md)."""

import os
import secrets
import shutil
import time
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from filelock import FileLock
from pydantic import BaseModel, Field, ValidationError

from atron.base.errors import AtronError
from atron.base.storage import numbered, occupy, write_whole
from atron.monitor import log
from atron.protocol.keys import Keyring
from atron.runner.defaults import DEADLINE
from atron.runner.sandbox.known_folders import remember

FORMAT = 1
RESERVE = 32 * 2**20  # bytes of disk


class Charter(BaseModel):
    format: int = FORMAT
    run: str = Field(default_factory=lambda: secrets.token_hex(6), pattern=r"^[0-9a-f]{1,32}$")
    header: dict[str, Any]
    """The first record of the log: the seed and the whole scenario."""
    ticks: int | None = None
    """The tick that it was last asked to reach."""
    rate: float | None = None
    deadline: float = DEADLINE
    in_process: bool = False


class RunFolder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.world = self.path / "world"
        self._keys = self.world / "keys"
        self._file = self.path / "run.json"

    @classmethod
    def create(cls, out: str | os.PathLike[str] | None, charter: Charter) -> Self:
        """The charter comes first, and all else follows from it: a cut start can resume."""
        folder = cls(out or Path("runs", f"{time.strftime('%Y%m%d-%H%M%S')}-{charter.run[:4]}"))
        folder.claim()
        folder.write(charter)
        return folder

    def claim(self) -> None:
        """Take a folder that holds no run. Of two processes that try at once, one succeeds."""
        taken = AtronError(
            f"{self.path} already holds a run. Choose another --out, "
            f"or go on with `atron resume {self.path}`."
        )
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            if any((self.path / name).exists() for name in ("run.json", log.NAME, "robots")):
                raise taken
            self.world.mkdir(mode=0o700)
        except OSError as error:
            if self.world.exists():
                raise taken from None
            raise AtronError(f"cannot make the folder {self.path}: {error.strerror}.") from None

    def holds_run(self) -> bool:
        return self._file.exists()

    def write(self, charter: Charter) -> None:
        write_whole(self._file, charter.model_dump_json(indent=1).encode())
        self.charter = charter
        remember(self.path)

    @cached_property
    def charter(self) -> Charter:
        try:
            charter = Charter.model_validate_json(self._file.read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            raise AtronError(f"there is no run in {self.path}: it has no run.json.") from None
        except OSError as error:
            raise AtronError(f"cannot read {self._file}: {error.strerror}.") from None
        except ValidationError:
            raise AtronError(f"{self._file} is damaged, or from a newer Atron.") from None
        if charter.format > FORMAT:
            raise AtronError(
                f"{self._file} is from a newer Atron: it has format {charter.format}, "
                f"and this version reads up to {FORMAT}."
            )
        return charter

    def occupy(self, patience: float = 5.0) -> FileLock:
        """Become the one process that runs it. The patience is for one that is still stopping."""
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

    def has_checkpoint(self) -> bool:
        return bool(numbered(self.world, ".checkpoint"))

    def logged(self) -> int:
        return log.Log(self.path).last_tick if (self.path / log.NAME).exists() else 0

    def home(self, name: str) -> Path:
        return self.path / "robots" / name

    def residents(self) -> list[str]:
        return [home.name for home in self.path.glob("robots/*") if home.is_dir()]

    def down_mark(self, name: str) -> Path:
        """A file that exists while the robot is to stay down."""
        return self.world / f"{name}.down"
