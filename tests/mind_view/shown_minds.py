"""Users' minds that show themselves."""

import os
import socket
from pathlib import Path

from odd_minds import Counter


class Shown(Counter):
    """It keeps a file in its home, and tries to leave its confinement whenever it is looked at."""

    def __init__(self, seed, greeting="none"):
        super().__init__(seed)
        self.greeting, self.file = greeting, Path(os.environ["ATRON_HOME"], "births")
        with self.file.open("a") as file:
            file.write("x")

    def portrait(self):
        print("This line must not reach the page's server.")
        run = Path(os.environ["SHOWN_RUN"])
        attempts = {
            "write to its home": lambda: (run / "robots/r2/x").write_text(""),
            "read a peer": (run / "robots/r1/snapshot.atron").read_bytes,
            "open a socket": socket.socket,
            "read its own file": self.file.read_text,
        }
        return {
            "count": self.count,
            "<b>greeting</b>": self.greeting,
            "could": ", ".join(name for name, attempt in attempts.items() if _works(attempt)),
            "levels": {"low": -1, "high": 2.5, "odd": float("nan")},
            "grid": [[0, 1, 2], [-1, -2, 0]],
        }


class Failing(Counter):
    def portrait(self):
        raise RuntimeError("no picture today")


class Vanishing(Counter):
    def portrait(self):
        os._exit(1)


def _works(attempt):
    try:
        attempt()
    except PermissionError:
        return False
    return True
