"""The file by which the owner of a run gets into its page, token included.

The token is not printed where the output may be logged, as in Compose. `atron page` reads this
file, and a browser that opens it goes on to the page.
"""

import contextlib
import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path

from atron.base.errors import AtronError
from atron.base.storage import write_whole

NAME = "way-in.html"
ADVICE = (
    "Its owner gets the address with the token from `atron page RUN`, or in Compose from "
    "`docker compose exec monitor atron page /log`."
)


@contextlib.contextmanager
def offered(folder: Path, address: str) -> Iterator[None]:
    """Keep the file in `folder`, for its owner alone, while the page is served."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    path, found = folder / NAME, folder.stat()
    jump = f'<meta http-equiv="refresh" content="0; url={address}">'
    write_whole(path, f"<!doctype html>{jump}\n".encode())
    if found.st_uid != os.getuid() and not found.st_mode & stat.S_IRWXO:
        path.chmod(0o644)  # as in Compose, for the user who has lent it a closed folder
    try:
        yield
    finally:
        path.unlink(missing_ok=True)


def address(folder: Path) -> str:
    """The address, with its token, of the page that is being served for `folder`."""
    path = folder / NAME
    try:
        found = re.search(r"url=(http://[\w.:\[\]-]+/#token=[\w-]+)", path.read_text("ascii"))
    except (FileNotFoundError, NotADirectoryError):
        raise AtronError(
            f"no live page is being served for {folder}. `atron view` replays a run that has ended."
        ) from None
    except OSError as error:
        raise AtronError(f"cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        found = None
    if not found:
        raise AtronError(f"{path} holds no address. Start the run or its monitor again.")
    return found[1]
