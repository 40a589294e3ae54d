"""Finding out whether users' minds can be loaded, without letting their code loose here."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from atron.base.errors import AtronError
from atron.runner.sandbox.confinement import ADVICE, confine


def vet(kinds: Iterable[str]) -> None:
    """Raises an AtronError for the first class that is missing or is no mind."""
    for kind in dict.fromkeys(kinds):
        with tempfile.TemporaryDirectory(prefix="atron-") as home:
            command = [sys.executable, "-P", "-m", __name__, kind, home, json.dumps(sys.path)]
            done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if done.returncode == 2:
            raise AtronError(done.stderr.splitlines()[-1])
        if done.returncode:
            raise AtronError(f"cannot load the mind {kind!r}:\n{done.stderr.rstrip()}")


def _try_out(kind: str, home: Path) -> None:
    from atron.robot.interface import find_minds

    confine(kind, home)
    try:
        find_minds(kind)
    except PermissionError as error:
        raise AtronError(f"cannot load the mind {kind!r}: {error}. {ADVICE}") from None


if __name__ == "__main__":
    sys.path[:] = json.loads(sys.argv[3])
    try:
        _try_out(sys.argv[1], Path(sys.argv[2]))
    except AtronError as fault:
        print(f"\n{fault}", file=sys.stderr)
        sys.exit(2)
