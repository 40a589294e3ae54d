"""Finding out whether users' minds and rules can be loaded, without running their code here."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from atron.base.errors import AtronError
from atron.runner.sandbox.confinement import ADVICE, confine
from atron.scenario import Scenario


def vet(scenario: Scenario) -> None:
    """Raises an AtronError if a class or rule is missing, unfit, or given wrong settings."""
    if not scenario.user_code:
        return
    with tempfile.TemporaryDirectory(prefix="atron-") as home:
        command = [sys.executable, "-P", "-m", __name__, home, json.dumps(sys.path)]
        given = scenario.model_dump_json().encode()
        done = subprocess.run(command, input=given, capture_output=True)
    said = done.stderr.decode(errors="replace").rstrip()
    if done.returncode == 2 and "\0" in said:
        raise AtronError(said.rpartition("\0")[2])
    if done.returncode:
        raise AtronError(f"cannot load {' and '.join(scenario.user_code)}:\n{said}")


def _load(scenario: Scenario, home: Path) -> None:
    from atron.robot.interface import check_user_code

    confine(scenario.user_code, home)
    try:
        check_user_code(scenario.mind, *dict.fromkeys(scenario.minds.values()))
    except AtronError as error:
        if isinstance(error.__context__, PermissionError):
            raise AtronError(f"{str(error).rstrip('.')}. {ADVICE}") from None
        raise
    except PermissionError as error:
        names = " and ".join(scenario.user_code)
        raise AtronError(f"cannot load {names}: {error}. {ADVICE}") from None


if __name__ == "__main__":
    sys.path[:] = json.loads(sys.argv[2])
    try:
        _load(Scenario.check(json.load(sys.stdin)), Path(sys.argv[1]))
    except AtronError as fault:
        print(f"\0{fault}", file=sys.stderr)  # The mark sets it apart from what the code printed.
        sys.exit(2)
