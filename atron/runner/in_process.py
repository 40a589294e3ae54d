"""A run with `--in-process`: the same folder, log and page around a `Society`."""

import asyncio
import contextlib
import os
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from atron.base.milestones import milestone_from
from atron.base.process import Signalled, say
from atron.base.storage import sync
from atron.core_world.server.checkpoints import Checkpoint
from atron.core_world.server.pace import Pace
from atron.monitor.log import LogWriter, encode
from atron.monitor.measures.summary import Measures
from atron.robot.runtime.home import Home
from atron.robot.runtime.persistence import snapshot_seconds
from atron.robot.snapshot import Snapshot
from atron.runner.interrupting import interrupting
from atron.runner.plan import Plan
from atron.runner.recovery import checkpoints_of
from atron.runner.run_folder import RunFolder
from atron.runner.run_scenario import RunScenario
from atron.runner.society import Society
from atron.runner.warm_up import load_kernels

BURST_SECONDS = 0.025  # of ticks, between two looks at the page's requests and the progress bar
SAVING_SHARE = 0.1  # of the time, which checkpoints and snapshots may take


class InProcessRun:
    """It needs no journal: after a crash the ticks since the last checkpoint just run again."""

    def __init__(self, folder: RunFolder, scenario: RunScenario, plan: Plan) -> None:
        """The folder must be occupied and recovered."""
        self.folder, self.scenario, self.plan = folder, scenario, plan
        self.checkpoints = checkpoints_of(folder)
        self._lock = threading.Lock()  # The page steers from a thread of its own.
        self._writing: Future[None] | None = None
        self._line: bytes | None = None  # of the last tick

    def run(self, measures: Measures, stop: Signalled, progress: Callable[[int], None]) -> Measures:
        """`measures` are those of the log so far. Returns those of the whole run."""
        folder, plan = self.folder, self.plan
        with contextlib.ExitStack() as stack:
            (folder.world / "pid").write_text(str(os.getpid()))
            load_kernels(world_too=True)
            self.log = stack.enter_context(LogWriter(folder.path, folder.config.header))
            self._writer = stack.enter_context(ThreadPoolExecutor(1))
            if self.scenario.user_code:
                stack.enter_context(interrupting(stop))
            self.society = self._open(measures)
            self.added = self.scenario.schedule_for(self.society.world, own=False)
            self.pace = Pace(plan.rate, plan.hurry_until - self.society.tick)
            stack.enter_context(self._page())
            until, due = float("inf") if plan.until is None else plan.until, 0.0
            while self.society.tick < until and not stop.yes:
                with self._lock:
                    wait = self._burst(until)
                    if (now := time.monotonic()) >= due:
                        folder.require_room()
                        self._save()
                        took = time.monotonic() - now
                        due = now + max(snapshot_seconds(self.pace.rate), took / SAVING_SHARE)
                progress(self.society.tick)
                time.sleep(min(wait, BURST_SECONDS))
            with self._lock:
                self._save()
            self._finish_writing()
        return self.society.measures

    def _open(self, measures: Measures) -> Society:
        if ticks := self.checkpoints.ticks():
            return self._load(self.checkpoints.read(ticks[-1]).state, ticks[-1], measures)
        society = Society(self.scenario.first, self.scenario.seed, self.folder.home)
        if self.scenario.user_code:  # A mind that cannot load what it saves should fail now.
            self._load(society.save(), 0, None)
        return society

    def _load(self, state: dict[str, Any], tick: int, measures: Measures | None) -> Society:
        scenario = self.scenario
        return Society.load(scenario.at(tick), scenario.seed, state, self.folder.home, measures)

    def _burst(self, last: float) -> float:
        """Run the ticks that are due. Returns the seconds until the next."""
        end, wait, tick = time.monotonic() + BURST_SECONDS, 0.0, self.society.tick
        new_settings, milestone = self.scenario.new_settings, milestone_from(tick + 1)
        while tick < min(last, milestone) and time.monotonic() < end:
            if wait := self.pace.take():
                break
            tick += 1
            if tick in new_settings:
                self.society = self._load(self.society.save(), tick, self.society.measures)
            if tick in self.added.at:
                society = self.society
                self.added.carry_out(
                    tick, society.admit, society.world.remove, society.world.change
                )
            self._line = encode(self.society.step())
            self.log.append(self._line)
        self.log.flush()
        if tick == milestone:
            self.folder.require_room()
            self._save(snapshots=False)
        return wait

    def _save(self, snapshots: bool = True) -> None:
        """The files are written while the ticks go on."""
        self._finish_writing()
        self.log.flush()
        society, run = self.society, self.folder.config.run
        state, tick = society.save(), society.tick
        stored = [
            Snapshot(
                name=name,
                kind=society.scenario.mind_of(name),
                run=run,
                tick=tick,
                age=society.age_of(name),
                saved=saved,
            )
            for name, saved in (state["minds"].items() if snapshots else ())
        ]
        checkpoint = Checkpoint(state=state, line_crc=self._line and zlib.crc32(self._line))
        self._writing = self._writer.submit(self._write, tick, checkpoint, stored)

    def _write(self, tick: int, checkpoint: Checkpoint, snapshots: list[Snapshot]) -> None:
        sync(self.log.path)
        self.checkpoints.write(tick, checkpoint)
        self.checkpoints.prune(tick)
        for snapshot in snapshots:
            home = Home(self.folder.home(snapshot.name))
            home.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            home.store(snapshot)

    def _finish_writing(self) -> None:
        if self._writing:
            self._writing.result()

    async def _control(self, request: dict[str, Any]) -> dict[str, Any]:
        with self._lock:
            if request["do"] == "change":
                self.society.world.change(request["change"])
                self._save(snapshots=False)
            self.pace.control(request["do"], request.get("rate"))
        return {"paused": self.pace.paused, "rate": self.pace.rate}

    @contextlib.contextmanager
    def _page(self) -> Iterator[None]:
        if self.plan.port is None:
            yield
            return
        from atron.monitor.web.live import LivePage

        page = LivePage(self.folder.path, self._control, self.plan.port)
        page.world_is_there = True
        say(page.welcome)
        thread = threading.Thread(target=asyncio.run, args=[page.serve()], daemon=True)
        thread.start()
        try:
            yield
        finally:
            page.stop()
            thread.join()
