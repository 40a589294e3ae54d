"""Many jobs at once, on this machine's cores or on a Dask cluster.

Each job gets a process of its own, forked after the kernels are loaded. So it starts at once,
sees nothing that an earlier job left behind, and takes no other job with it if it crashes.
"""

import contextlib
import gc
import os
import pickle
import signal
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Generator, Iterable
from functools import cache
from multiprocessing.connection import Pipe, wait
from typing import Any, TypeVar

from rich import progress as bars
from rich.console import Console

from atron.base.errors import AtronError
from atron.base.process import say
from atron.runner.society import Society
from atron.runner.supervisor.children import die_with
from atron.runner.warm_up import load_kernels
from atron.scenario import Scenario

Job = TypeVar("Job")
Result = TypeVar("Result")
Finished = Generator[tuple[Job, Any] | None, None, None]  # None: time has passed

MOST_WORKERS = 512
GLANCE_SECONDS = 0.25
CONNECT_SECONDS = 10

_forking = threading.Lock()  # A Dask worker forks from several threads.


def run_jobs(
    function: Callable[[Job], Result],
    jobs: Iterable[Job],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    label: str = "",
    apart: bool = False,
) -> Generator[tuple[Job, Result | Exception], None, None]:
    """Yield each job with `function(job)`, or with the exception that it raised, as it finishes.

    `workers` jobs run at a time, by default one for each core. One worker runs them in this very
    process, where a debugger can follow, unless `apart`. `scheduler` is a Dask scheduler's address.
    """
    jobs = list(jobs)
    check_workers(workers)
    if not jobs:
        return
    if scheduler:
        finished = _on_dask(function, jobs, scheduler)
    elif workers == 1 and not apart:
        finished = ((job, _attempt(function, job)) for job in jobs)
    else:
        finished = _on_cores(function, jobs, workers or cores())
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


def check_workers(workers: int | None) -> None:
    if workers is not None and not 1 <= workers <= MOST_WORKERS:
        raise AtronError(f"from 1 to {MOST_WORKERS} jobs can run at a time, not {workers}.")


def cores() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class _Fork:
    """One job, running in a child that cannot outlive this process."""

    def __init__(self, function: Callable[[Any], Any], job: Any) -> None:
        self.job, parent = job, os.getpid()
        with _forking:
            _load_kernels()
            self.answer, writer = Pipe(duplex=False)
            _flush()
            # Python drops a KeyboardInterrupt that is raised in one of its hooks round a fork.
            usual = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGTERM])
            try:
                self.pid = os.fork()
            finally:
                if os.getpid() == parent:
                    signal.pthread_sigmask(signal.SIG_SETMASK, usual)
            if self.pid:
                writer.close()
                return
        try:
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent hears Ctrl-C for all.
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_SETMASK, usual)
            die_with(parent, signal.SIGKILL)
            gc.freeze()  # A collection would copy every page that is shared with the parent.
            packed = _packed(_attempt(function, job))
            _flush()
            writer.send_bytes(packed)
        except SystemExit as wish:
            os._exit(wish.code if isinstance(wish.code, int) else 1)
        finally:
            os._exit(1)

    def result(self) -> Any:
        try:
            packed = self.answer.recv_bytes()
        except (EOFError, OSError):
            code = self.end()
            how = signal.strsignal(-code) if code < 0 else f"exit status {code}"
            return ChildProcessError(f"its process ended without a result ({how})")
        self.end()
        return pickle.loads(packed)

    def end(self) -> int:
        os.kill(self.pid, signal.SIGKILL)
        self.answer.close()
        return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])


def _on_cores(function: Callable[[Job], Any], jobs: list[Job], workers: int) -> Finished[Job]:
    waiting = deque(jobs)
    running: dict[Any, _Fork] = {}

    def fill() -> None:
        while waiting and len(running) < workers:
            fork = _Fork(function, waiting.popleft())
            running[fork.answer] = fork

    try:
        while waiting or running:
            fill()
            ended = [running.pop(answer) for answer in wait(running, GLANCE_SECONDS)]
            results = [(fork.job, fork.result()) for fork in ended]
            fill()  # The cores go on while the caller deals with the results.
            yield from (*results, None)
    finally:
        for fork in running.values():
            fork.end()


def _on_dask(function: Callable[[Job], Any], jobs: list[Job], scheduler: str) -> Finished[Job]:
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
            client.submit(_for_dask, function, pickle.dumps(job), pure=False): job for job in jobs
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


def _for_dask(function: Callable[[Any], Any], job: bytes) -> Any:
    return _Fork(function, pickle.loads(job)).result()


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
    deque(Society(Scenario(), 0).run(20), maxlen=0)


def _flush() -> None:
    for stream in sys.stdout, sys.stderr:
        with contextlib.suppress(OSError, ValueError):
            stream.flush()
