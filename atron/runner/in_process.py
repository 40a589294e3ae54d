"""A run with `--in-process`: the same folder, log and page around a `Society`."""

import asyncio
import contextlib
import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from atron.base.errors import AtronError
from atron.base.milestones import milestone_from
from atron.base.process import Signalled, say
from atron.base.storage import DamagedError, Format, numbered, write_whole
from atron.core_world.server.pace import Pace
from atron.monitor.log import Log, LogWriter, encode
from atron.monitor.measures.summary import Measures
from atron.robot.interface import find_minds
from atron.robot.runtime.home import Home
from atron.robot.runtime.persistence import SNAPSHOT_SECONDS
from atron.robot.snapshot import Snapshot
from atron.runner import roles
from atron.runner.run_folder import RunFolder
from atron.runner.session import Session
from atron.runner.society import Society
from atron.runner.warm_up import load_kernels

SOCIETY = Format("society")
BURST_SECONDS = 0.025  # of ticks, between two looks at the page's wishes and the progress bar


class InProcess:
    """It needs no journal: after a crash the ticks since the last checkpoint just run again."""

    def __init__(self, folder: RunFolder, session: Session, measures: Measures) -> None:
        self.folder, self.session, self.measures = folder, session, measures
        self.pace = Pace(session.rate)
        self._turn = threading.Lock()  # The page steers from a thread of its own.
        self._writing: list[Future[None]] = []

    def run(self, stop: Signalled, progress: Callable[[int], None]) -> None:
        folder = self.folder
        with contextlib.ExitStack() as stack:
            stack.callback(self.session.open(folder).release)
            (folder.world / "pid").write_text(str(os.getpid()))
            load_kernels(world_too=True)
            self.society = self._recover()
            self.writer = stack.enter_context(LogWriter(folder.path, folder.charter.header))
            self._logged = self.writer.last_tick
            for record in Log(folder.path).ticks():
                self.measures.add(record)
            self._scribe = stack.enter_context(ThreadPoolExecutor(1))
            stack.enter_context(self._page())
            world, due = self.society.world, 0.0
            until = float("inf") if self.session.until is None else self.session.until
            while world.tick < until and not stop.yes:
                with self._turn:
                    wait = self._burst(until)
                    if time.monotonic() >= due:
                        self._save()
                        due = time.monotonic() + SNAPSHOT_SECONDS
                progress(world.tick)
                time.sleep(min(wait, BURST_SECONDS))
            with self._turn:
                self._save()
            self._finish_writing()

    def _burst(self, last: float) -> float:
        """Run the ticks that are due. Returns the seconds until the next."""
        society, end, wait = self.society, time.monotonic() + BURST_SECONDS, 0.0
        while society.world.tick < self._logged:
            society.step()
        while society.world.tick < last and time.monotonic() < end:
            if wait := self.pace.take():
                break
            record = society.step()
            self.writer.append(encode(record))
            self.measures.add(record)
            if record["tick"] == milestone_from(record["tick"]):
                self._checkpoint()
        self.writer.flush()
        return wait

    def _save(self) -> None:
        """The snapshots are written while the ticks go on."""
        self._finish_writing()
        society, tick = self.society, self.society.world.tick
        for name, saved in self._checkpoint()["minds"].items():
            home = Home(self.folder.home(name))
            home.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            kind, age = society.scenario.mind_of(name), getattr(society.minds[name], "age", tick)
            run = self.folder.charter.run
            snapshot = Snapshot(name=name, kind=kind, run=run, tick=tick, age=age, saved=saved)
            self._writing.append(self._scribe.submit(home.store, snapshot))

    def _finish_writing(self) -> None:
        while self._writing:
            self._writing.pop().result()

    def _checkpoint(self) -> dict[str, Any]:
        self.writer.flush()  # The log must never be behind a checkpoint.
        saved = self.society.save()
        write_whole(self.folder.world / f"{self.society.world.tick}.society", SOCIETY.seal(saved))
        for tick, path in [*numbered(self.folder.world, ".society").items()][:-2]:
            if tick != milestone_from(tick):
                path.unlink()
        return saved

    def _recover(self) -> Society:
        scenario, seed = roles.scenario_of(self.folder)
        find_minds(*scenario.minds.values())
        logged = self.folder.logged()
        for tick, path in reversed(numbered(self.folder.world, ".society").items()):
            try:
                if tick <= logged:
                    return Society.load(scenario, seed, SOCIETY.read(path))
            except DamagedError as error:
                say(f"{error} Going on from an earlier checkpoint.")
        return Society(scenario, seed)

    async def _control(self, request: dict[str, Any]) -> dict[str, Any]:
        with self._turn:
            if request["do"] == "change":
                if self.society.world.tick < self._logged:
                    raise AtronError("the world is still recovering")
                self.society.world.change(request["change"])
                self._checkpoint()
            self.pace.control(request["do"], request.get("rate"))
        return {"paused": self.pace.paused, "rate": self.pace.rate}

    @contextlib.contextmanager
    def _page(self) -> Iterator[None]:
        if self.session.port is None:
            yield
            return
        from atron.monitor.web.live import LivePage

        page = LivePage(self.folder.path, self._control, self.session.port)
        page.world_is_there = True
        say(page.welcome)
        thread = threading.Thread(target=asyncio.run, args=[page.serve()], daemon=True)
        thread.start()
        try:
            yield
        finally:
            page.stop()
            thread.join()
