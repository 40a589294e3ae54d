"""Many jobs at once, on this machine's cores or on a Dask cluster.

By default each job gets a process of its own, forked after the kernels are loaded. So it starts at
once, sees nothing that an earlier job left behind, and takes no other job with it if it crashes.
"""

import contextlib
import faulthandler
import mmap
import os
import pickle
import signal
import sys
import tempfile
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Generator, Iterable
from functools import cache, partial
from multiprocessing.connection import Connection, Pipe, wait
from pathlib import Path
from typing import Any, Literal, TypeVar

from rich import progress as bars
from rich.console import Console

from atron.base.errors import AtronError
from atron.base.forking import fork
from atron.base.process import say
from atron.base.settings import whole_number
from atron.lab.scratch import Scratch
from atron.runner.society import Society
from atron.runner.warm_up import load_kernels
from atron.scenario import Scenario

Job = TypeVar("Job")
Result = TypeVar("Result")
Process = Literal["fork", "shared", "fresh"]
Finished = Generator[tuple[Job, Any] | None, None, None]  # None: time has passed

MOST_WORKERS = 512
GLANCE_SECONDS = 0.25
CONNECT_SECONDS = 10
DEADLINE = 60.0  # seconds

_forking = threading.Lock()  # A Dask worker forks from several threads.
_beats = memoryview(bytearray(8)).cast("Q")  # In a job's process, its parent can read them.


def run_jobs(
    function: Callable[[Job], Result],
    jobs: Iterable[Job],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    label: str = "",
    apart: bool = False,
    deadline: float = DEADLINE,
    process: Process = "fork",
) -> Generator[tuple[Job, Result | Exception], None, None]:
    """Yield each job with `function(job)`, or with the exception that it raised, as it finishes.

    `workers` jobs run at a time, by default one for each core. One worker runs them in this very
    process, where a debugger can follow, unless `apart`. `scheduler` is a Dask scheduler's address.
    A job that has called `heartbeat` is ended if it then does not for `deadline` seconds.

    On this machine's cores, `process` says what each job gets: a `fork` of its own; a `shared` one,
    which is quicker, for jobs that leave nothing behind; or a `fresh` interpreter, for libraries
    that do not work after a fork.
    """
    jobs = list(jobs)
    check_workers(workers)
    if not jobs:
        return
    if scheduler:
        finished = _on_dask(function, jobs, scheduler, deadline)
    elif workers == 1 and not apart:
        finished = ((job, _attempt(function, job)) for job in jobs)
    else:
        finished = _on_cores(function, jobs, workers or cores(), deadline, process)
    bar = bars.Progress(
        bars.TextColumn(label, markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(elapsed_when_finished=True),
        console=Console(stderr=True, force_jupyter=False),  # There it would need widgets.
        auto_refresh=False,  # It would take a thread, and threads do not survive a fork.
        redirect_stdout=False,
    )
    with bar, contextlib.closing(finished):
        task = bar.add_task(label, total=len(jobs))
        for pair in finished:
            bar.update(task, advance=pair is not None, refresh=True)
            if pair is not None:
                yield pair


def heartbeat() -> None:
    """A job calls this as it goes, to be ended if it ever stands still."""
    _beats[0] += 1


def check_workers(workers: int | None) -> None:
    if workers is not None:
        whole_number("the number of jobs", workers, 1, MOST_WORKERS)


def cores() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class _Child:
    """A process that does the jobs it is told to. It has a temporary folder, and ends with us."""

    def __init__(
        self, function: Callable[[Any], Any], jobs: list[Any], deadline: float, fresh: bool = False
    ) -> None:
        self._jobs, self._deadline = jobs, deadline
        self._scratch = Scratch()
        folder = self._scratch.path
        (folder / "beats").write_bytes(bytes(8))
        self._beats = _shared_beats(folder)
        if fresh:
            (folder / "jobs").write_bytes(pickle.dumps((function, jobs)))
        with _forking:
            _load_kernels()
            self.pipe, theirs = Pipe()
            with theirs:
                work = partial(_serve, folder, theirs, function, jobs)
                self._pid = fork(partial(_start_afresh, folder, theirs) if fresh else work)

    def begin(self, number: int) -> None:
        self.job = self._jobs[number]
        self._beats[0] = self._seen = 0
        self._silent, self._looked = 0.0, time.monotonic()
        with contextlib.suppress(OSError):  # If it has died, `result` says so.
            self.pipe.send(number)

    def is_done(self) -> bool:
        """Whether it has answered, died or stood still. Ask about once in each GLANCE_SECONDS."""
        now, beats = time.monotonic(), self._beats[0]
        waited = min(now - self._looked, 4 * GLANCE_SECONDS)  # After Ctrl-Z it was stopped too.
        self._silent = self._silent + waited if beats and beats == self._seen else 0.0
        self._seen, self._looked = beats, now
        return self.pipe.poll() or self._silent > self._deadline

    def result(self) -> Any:
        if not self.pipe.poll():
            return self._time_out()
        try:
            return pickle.loads(self.pipe.recv_bytes())
        except (EOFError, OSError):
            code = self.end()
            how = signal.strsignal(-code) if code < 0 else f"exit status {code}"
            return ChildProcessError(f"its process ended without a result ({how})")

    def end(self) -> int:
        if not self.pipe.closed:
            self.pipe.close()
            os.kill(self._pid, signal.SIGKILL)
            self._code = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
            self._scratch.close()
        return self._code

    def _time_out(self) -> TimeoutError:
        os.kill(self._pid, signal.SIGTERM)  # It writes its stack, and dies.
        self.pipe.poll(4 * GLANCE_SECONDS)
        stack = (self._scratch.path / "stack").read_text(errors="replace").splitlines()
        self.end()
        place = f", at {stack[1].strip()}" if len(stack) > 1 else ""
        return TimeoutError(f"it stood still for {self._deadline:g} s{place}")


def _serve(folder: Path, pipe: Connection, function: Callable[[Any], Any], jobs: list[Any]) -> None:
    global _beats
    _beats = _shared_beats(folder)
    os.environ["TMPDIR"] = tempfile.tempdir = str(folder)
    with (folder / "stack").open("w") as stack, contextlib.suppress(EOFError):
        faulthandler.register(signal.SIGTERM, stack, all_threads=False, chain=True)
        while True:
            packed = _packed(_attempt(function, jobs[pipe.recv()]))
            for stream in sys.stdout, sys.stderr:  # The answer may be the end of this process.
                with contextlib.suppress(OSError, ValueError, AttributeError):
                    stream.flush()
            pipe.send_bytes(packed)


def _start_afresh(folder: Path, pipe: Connection) -> None:
    os.set_inheritable(pipe.fileno(), True)
    program = f"import sys; sys.path = {sys.path!r}; import {__name__} as j; j._serve_afresh()"
    os.execv(sys.executable, [sys.executable, "-c", program, str(folder), str(pipe.fileno())])


def _serve_afresh() -> None:
    folder = Path(sys.argv[1])
    _serve(folder, Connection(int(sys.argv[2])), *pickle.loads((folder / "jobs").read_bytes()))


def _shared_beats(folder: Path) -> "memoryview[int]":
    with (folder / "beats").open("r+b") as file:
        return memoryview(mmap.mmap(file.fileno(), 8)).cast("Q")


def _on_cores(
    function: Callable[[Job], Any], jobs: list[Job], workers: int, deadline: float, process: Process
) -> Finished[Job]:
    waiting = deque(range(len(jobs)))
    children: list[_Child] = []

    def fill() -> None:
        while waiting and len(children) < workers:
            number = waiting.popleft()
            own, number = (jobs, number) if process == "shared" else ([jobs[number]], 0)
            children.append(_Child(function, own, deadline, fresh=process == "fresh"))
            children[-1].begin(number)

    try:
        while waiting or children:
            fill()
            wait([child.pipe for child in children], GLANCE_SECONDS)
            results = []
            for child in [child for child in children if child.is_done()]:
                results.append((child.job, child.result()))
                if process == "shared" and waiting and not child.pipe.closed:
                    child.begin(waiting.popleft())
                else:
                    child.end()
                    children.remove(child)
            fill()  # The cores go on while the caller deals with the results.
            yield from (*results, None)
    finally:
        for child in children:
            child.end()


def _on_dask(
    function: Callable[[Job], Any], jobs: list[Job], scheduler: str, deadline: float
) -> Finished[Job]:
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise AtronError("a scheduler needs Dask: install atron[dask]") from None
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise AtronError(f"no Dask scheduler answers at {scheduler}: {error}") from None
    with client:
        if not client.nthreads():
            say(f"Waiting for a worker to join {scheduler}.")
        # Dask looks inside lists and tuples for tasks of its own, so a job travels as bytes.
        futures = {
            client.submit(_for_dask, function, deadline, pickle.dumps(job), pure=False): job
            for job in jobs
        }
        for future in as_completed(futures, loop=client.loop):
            job = futures.pop(future)
            try:
                result = future.result()
            except Exception as error:
                if client.status != "running":
                    raise AtronError(f"lost the Dask scheduler at {scheduler}") from None
                result = error
            yield job, result


def _for_dask(function: Callable[[Any], Any], deadline: float, job: bytes) -> Any:
    child = _Child(function, [pickle.loads(job)], deadline)
    try:
        child.begin(0)
        while not child.is_done():
            child.pipe.poll(GLANCE_SECONDS)
        return child.result()
    finally:
        child.end()


def _attempt(function: Callable[[Job], Result], job: Job) -> Result | Exception:
    try:
        return function(job)
    except Exception as error:
        error.add_note("".join(traceback.format_tb(error.__traceback__)).rstrip())
        return error


def _packed(result: Any) -> bytes:
    try:
        packed = pickle.dumps(result)
        if isinstance(result, Exception):
            pickle.loads(packed)  # An exception with arguments of its own fails only here.
    except Exception as error:
        cause = result if isinstance(result, Exception) else error
        return pickle.dumps(RuntimeError(f"{type(cause).__name__}: {cause}"))
    return packed


@cache
def _load_kernels() -> None:
    load_kernels(world_too=True)
    Society(Scenario(), 0).skip(20).measures.figures()
