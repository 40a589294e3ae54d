"""Where this user's runs and homes lie, so that they can be hidden from the minds of other runs.

It is a folder of symbolic links, in `~/.local/state/atron`.
"""

import contextlib
import hashlib
from pathlib import Path

import platformdirs


def remember(folder: Path) -> None:
    """Note a folder that exists, and forget those that no longer do."""
    target = folder.resolve()
    with contextlib.suppress(OSError):
        _links().mkdir(mode=0o700, parents=True, exist_ok=True)
        (_links() / hashlib.sha256(bytes(target)).hexdigest()[:32]).symlink_to(target)
        for link in _links().iterdir():
            if not link.exists():
                link.unlink(missing_ok=True)


def remembered() -> list[Path]:
    found = []
    for link in _links().glob("*"):
        with contextlib.suppress(OSError):
            found.append(link.readlink())
    return found


def _links() -> Path:
    return platformdirs.user_state_path("atron") / "folders"
