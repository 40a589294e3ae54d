"""Which run a log belongs to. The log names none, so a mark beside it does."""

from pathlib import Path

from atron.base.errors import AtronError
from atron.base.process import say
from atron.base.storage import write_whole
from atron.monitor import log


def mark(folder: Path, run: str) -> None:
    if holder_of(folder) != run:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_whole(folder / ".run", run.encode())


def claim(folder: Path, run: str, set_aside: bool) -> None:
    """Two runs never share a log: another's is refused, or moved into a subfolder."""
    holder = holder_of(folder)
    if holder != run and (folder / log.NAME).exists():
        if not (set_aside and holder) or (folder / "run.json").exists():
            raise AtronError(f"{folder} holds the log of another run. Choose another --out.")
        aside = folder / f"earlier-{holder}"
        aside.mkdir(exist_ok=True)
        for name in "segments", log.NAME:
            if (folder / name).exists():
                (folder / name).rename(aside / name)
        say(f"monitor: the log of an earlier run is now in {aside}")
    mark(folder, run)


def holder_of(folder: Path) -> str | None:
    mark = folder / ".run"
    return (mark.exists() and mark.read_text(errors="replace").strip("\0")) or None
