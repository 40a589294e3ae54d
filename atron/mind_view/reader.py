"""The process that holds a `View`, and answers each line of JSON with one.

A user's code runs only there. It is confined, and cannot write to the robot's home.
"""

import contextlib
import json
import os
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any

from atron.base.errors import AtronError
from atron.base.forking import die_with
from atron.base.web.access import TOKEN_VARIABLE
from atron.scenario import Scenario

if TYPE_CHECKING:
    from atron.robot.interface import AnyMind
    from atron.robot.snapshot import Snapshot

PATIENCE = 120  # seconds for an answer; the first may have to compile the mind
LONGEST_ANSWER = 2**26  # bytes
_STORED_BY_ATRON = {"snapshot.atron", "earlier", "diary", "kept", "replaced", "damaged"}


class Reader:
    """Of a home or a snapshot. The process starts at the first question, and again if it ends."""

    def __init__(self, path: Path, scenario: Scenario | None, seed: int) -> None:
        table = (scenario or Scenario()).model_dump(mode="json")
        self._task: dict[str, Any] = {"path": os.fspath(path), "scenario": table}
        self._task |= {"seed": seed, "parent": os.getpid(), "sys_path": sys.path}
        self._process: subprocess.Popen[bytes] | None = None
        self._cleanup = contextlib.ExitStack()
        self._thread = ThreadPoolExecutor(1)  # The process ends with the thread that starts it.

    def ask(self, method: str, *arguments: str) -> Future[Any]:
        """Call that method of the view."""
        return self._thread.submit(self._ask, method, *arguments)

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
        if process := self._process:
            process.kill()
        self._thread.shutdown()
        self._cleanup.close()

    def _ask(self, method: str, *arguments: str) -> Any:
        process = self._process = self._process or self._start()
        assert process.stdin
        try:
            process.stdin.write(json.dumps([method, *arguments]).encode() + b"\n")
            answer = json.loads(_line_from(process))
            if "error" not in answer:
                return answer["value"]
            fault = str(answer["error"])
        except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
            late = isinstance(error, TimeoutError)
            fault = "The copy of the mind has " + ("not answered." if late else "crashed.")
        self._process = None  # The next is confined anew, in case the robot now runs other code.
        self._cleanup.close()
        raise AtronError(fault)

    def _start(self) -> subprocess.Popen[bytes]:
        scratch = self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="atron-"))
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "ATRON_PULSE": "", TOKEN_VARIABLE: ""},
            start_new_session=True,
        )
        self._cleanup.enter_context(process)
        self._cleanup.callback(process.kill)
        assert process.stdin
        process.stdin.write(json.dumps(self._task | {"scratch": scratch}).encode() + b"\n")
        return process


def _line_from(process: subprocess.Popen[bytes]) -> bytearray:
    assert process.stdout
    line, limit = bytearray(), time.monotonic() + PATIENCE
    while not line.endswith(b"\n"):
        if not select.select([process.stdout], [], [], max(0, limit - time.monotonic()))[0]:
            raise TimeoutError
        if not (more := process.stdout.read(2**20)) or len(line) > LONGEST_ANSWER:
            raise BrokenPipeError
        line += more
    return line


class _Reviver:
    """It confines this process as it first meets a user's code."""

    def __init__(self, path: Path, scratch: Path, scenario: Scenario, seed: int) -> None:
        self._path, self._scratch, self._scenario, self._seed = path, scratch, scenario, seed
        self._confined = False

    def __call__(self, snapshot: "Snapshot") -> "AnyMind | None":
        from atron.robot import interface
        from atron.robot.mind.mind import Mind
        from atron.robot.mind.saved import unpack

        kind, settings = snapshot.kind, self._scenario.mind
        with contextlib.suppress(AtronError) if kind else contextlib.nullcontext():
            settings = unpack(snapshot.saved).settings
        if code := [*filter(None, [kind]), *settings.user_rules]:
            self._confine(code)
            interface.check_user_code(settings)
        if not kind:
            return Mind.from_saved(snapshot.saved)
        interface.find_minds(kind)
        found = interface.find_class(kind)
        if not (issubclass(found, Mind) or hasattr(found, "portrait")):
            return None  # Nothing would be gained by running it a second time.
        mind = interface.create_mind(snapshot.name, self._seed, settings, kind)
        mind.load(snapshot.saved)
        return mind

    def _confine(self, code: list[str]) -> None:
        """Its home is a scratch folder, with a copy of the files that it keeps in its real one."""
        from atron.runner.sandbox.confinement import confine

        if self._confined:
            return
        in_home = self._path.name == "snapshot.atron" and self._path.with_name("diary").is_dir()
        home = self._path.parent if in_home else self._path
        if home.is_dir():
            with contextlib.suppress(OSError):
                shutil.copytree(
                    home,
                    self._scratch,
                    symlinks=True,
                    ignore=lambda folder, _: _STORED_BY_ATRON if folder == str(home) else (),
                    dirs_exist_ok=True,
                )
        run = [folder for folder in home.resolve().parents[:3] if (folder / "run.json").exists()]
        confine(code, self._scratch, run, readable=[home])
        self._confined = True


def _serve() -> None:
    questions, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDWR), 1)  # The robot itself has printed it all once already.
    os.dup2(1, 0)
    task = json.loads(questions.readline())
    die_with(task["parent"], signal.SIGKILL)
    sys.path[:] = task["sys_path"]

    from atron.mind_view.view import View

    path, scenario = Path(task["path"]), Scenario.check(task["scenario"])
    view = View(path, _Reviver(path, Path(task["scratch"]), scenario, task["seed"]), scenario)
    for method, *arguments in map(json.loads, questions):
        started = time.process_time()
        try:
            value = getattr(view, method)(*arguments)
            answer = {"value": value | {"seconds": time.process_time() - started}}
        except AtronError as error:
            answer = {"error": str(error)}
        answers.write(json.dumps(answer).encode() + b"\n")
        answers.flush()


if __name__ == "__main__":
    _serve()
