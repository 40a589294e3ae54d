"""The page of a run, live or replayed. It follows the run's log on disk.

The browser asks and the server answers: nothing is queued for a browser, so one that stalls
costs nothing, and nothing stands between the world and its log.
"""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import orjson
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response

from atron.base.errors import AtronError
from atron.base.milestones import milestone_from
from atron.base.web.page import Page, whole_number
from atron.monitor.log import NAME, Log
from atron.monitor.web import address_file, requests
from atron.monitor.web.commands import Command, Commands
from atron.monitor.web.replay import STATIC, Replay, encodable
from atron.monitor.web.timeline import Timeline

Control = Callable[[dict[str, Any]], Awaitable[dict[str, Any]]]

SLICE = 0.01  # seconds of reading the log, between which requests are answered
# The share of the time that reading the log may take.
UNWATCHED, BESIDE_A_RACING_WORLD, WATCHED = 0.01, 0.08, 0.9


class Run:
    """A folder whose log the page shows. `writer` is the command that runs it, for a branch."""

    def __init__(self, path: Path, writer: Command | None = None) -> None:
        self.path, self.writer = Path(path).resolve(), writer
        self.opened_at = 0.0  # When it changes, a browser must forget what it has.
        self.asked_at = -float("inf")
        self.last = 0  # tick of its log, when a browser last asked
        self._readers: tuple[Replay, Timeline] | None = None

    @property
    def watched(self) -> bool:
        return time.monotonic() - self.asked_at < 1

    @property
    def fault(self) -> str | None:
        ended = self.writer and self.writer.result.done() and self.writer.result.exception()
        return str(ended) if ended else None

    @cached_property
    def in_process(self) -> bool | None:
        """As its run.json says; None for a log alone, as a further monitor or Compose keeps."""
        try:
            return bool(orjson.loads((self.path / "run.json").read_bytes()).get("in_process"))
        except (OSError, ValueError, AttributeError):
            return None

    def has_log(self) -> bool:
        return self.path.is_file() or (self.path / NAME).exists()

    def open(self) -> tuple[Replay, Timeline]:
        """Begin afresh whenever the folder has come to hold another run."""
        log = Log(self.path)
        if self._readers:
            replay, timeline = self._readers
            known = max(replay.searched, timeline.tick)
            if log.header == replay.log.header and log.last_tick >= known:
                return self._readers
        self._readers, self.opened_at = (Replay(log), Timeline(log)), time.time()
        return self._readers


class LivePage:
    """Binds at once. The log may appear later. Without `control` the page only replays.

    `control` carries a request to the world: {"do": "pause" | "resume" | "step" | "pace"},
    {"do": "rate", "rate": ticks a second or None} or {"do": "change", "change": {...}}.
    It returns {"paused": bool, "rate": float | None}, or raises AtronError.

    A request names its run by `?run=N`: 0 is `folder`, then come `beside` and the page's branches.
    """

    def __init__(
        self,
        folder: Path,
        control: Control | None = None,
        port: int = 0,
        host: str = "127.0.0.1",
        token: str | None = None,
        private: bool = False,
        beside: Path | None = None,
    ) -> None:
        self.world_is_there = False
        self._runs = [Run(path) for path in (folder, beside) if path]
        self._paired = beside is not None
        self._control = control
        self._pace: dict[str, Any] | None = None
        routes = {
            "GET /scene": self._scene,
            "GET /setup": self._setup,
            "GET /timeline": self._timeline,
            "GET /milestones": self._milestones,
            "GET /scenario.toml": self._scenario,
            "POST /control": self._act,
        }
        self.server = Page(
            STATIC,
            routes,
            port,
            host,
            token=token,
            private=private,
            advice=address_file.ADVICE if control else None,
            lifespan=self._working,
        )
        self._commands = Commands(self.server.access.token)
        self.port = self.server.port
        self.url = self.server.url
        self.welcome = f"Watch at {self.server.address}"
        if not self.server.access.loopback:
            self.welcome = f"Watch at {self.url}\n{address_file.ADVICE}"

    async def serve(self) -> None:
        await self.server.serve()

    def stop(self) -> None:
        self.server.stop()

    def _run(self, request: Request) -> Run:
        if (number := whole_number(request, "run", 0)) >= len(self._runs):
            raise AtronError("This page no longer has that branch. `atron view A B` shows it.")
        return self._runs[number]

    def _offered(self, run: Run) -> list[str]:
        """The commands that can reach a run. Off loopback no browser could reach a mind's view."""
        if not self.server.access.loopback or run.in_process is None:
            return []
        if run.in_process:
            return ["fork"]
        return ["fork", "mind", *["kill", "respawn", "earlier", "add"] * self._steers(run)]

    async def _scene(self, request: Request) -> Any:
        run = self._run(request)
        run.asked_at = time.monotonic()
        world = "none" if not self._control else "there" if self.world_is_there else "gone"
        status: dict[str, Any] = {"world": world, "pace": self._pace, "last": 0, "setup": None}
        status |= {"commands": self._offered(run), "paired": self._paired, "fault": run.fault}
        if run.has_log():
            replay = run.open()[0]
            last = run.last = replay.log.last_tick
            status |= {"opened": run.opened_at, "last": last}
            if replay.search(last, 10 * SLICE):
                tick = min(whole_number(request, "tick", last), last)
                status |= replay.scene(tick, whole_number(request, "after", 0))
        return status

    async def _setup(self, request: Request) -> Any:
        return self._run(request).open()[0].setup(whole_number(request, "tick", 0))

    async def _timeline(self, request: Request) -> Any:
        replay, timeline = self._run(request).open()
        # Runs that are shown together keep their moments at the same ticks.
        timeline.space_for(max((run.last for run in self._runs if run.watched), default=0))
        if self._reading_share() == WATCHED:
            timeline.read(SLICE)
        outline = timeline.outline(whole_number(request, "tick", timeline.tick), replay.changes)
        return outline | {"fault": timeline.fault and encodable(timeline.fault)}

    async def _milestones(self, request: Request) -> Any:
        """The ticks from which the run can be forked, up to the one asked for."""
        last = min(self._run(request).open()[0].log.last_tick, whole_number(request, "tick", 0))
        ticks = [0]
        while (tick := milestone_from(ticks[-1] + 1)) <= last:
            ticks.append(tick)
        return {"ticks": ticks[1:], "next": tick}

    async def _scenario(self, request: Request) -> Any:
        replay = self._run(request).open()[0]
        tick = whole_number(request, "tick", replay.log.last_tick)
        replay.search(min(tick, replay.log.last_tick))
        return Response(replay.scenario_file(tick), media_type="application/toml")

    async def _act(self, request: Request) -> Any:
        asked, run = requests.read_request(await request.body()), self._run(request)
        if isinstance(asked, requests.ForWorld):
            if not self._steers(run):
                raise AtronError("This is a replay: there is no world to steer.")
            return await self._steer(asked.model_dump())
        if asked.do not in self._offered(run):
            raise AtronError("This page cannot reach the folder or the robots of this run.")
        return await self._command(asked, run)

    def _steers(self, run: Run) -> bool:
        return bool(self._control) and run is self._runs[0]

    async def _steer(self, request: dict[str, Any]) -> dict[str, Any]:
        assert self._control
        pace = await self._control(request)
        if request["do"] == "change" and pace["paused"]:  # A change shows in the next tick.
            pace = await self._control({"do": "step"})
        self._pace = pace
        return pace

    async def _command(self, asked: requests.ForCommand, run: Run) -> Any:
        commands, answer = self._commands, {}
        match asked:
            case requests.Inspect(do="mind"):
                return {"address": await commands.mind(run.path, asked.robot)}
            case requests.Inspect():
                return {"ticks": await commands.earlier_selves(run.path, asked.robot)}
            case requests.Fork():
                if asked.until <= asked.tick:
                    raise AtronError("A branch must end after the tick at which it begins.")
                branch = await commands.fork(run.path, asked.tick, asked.until, asked.settings)
                self._runs.append(Run(*branch))
                note, answer = {"from_tick": asked.tick}, {"run": len(self._runs) - 1}
            case requests.Respawn():
                earlier = [] if asked.from_tick is None else [f"--from-tick={asked.from_tick}"]
                options = [*earlier, f"--drift={asked.drift}"]
                await commands.run("respawn", run.path, asked.robot, *options)
                note = asked.model_dump(exclude={"do"})
            case requests.KillOrAdd():
                await commands.run(asked.do, run.path, asked.robot)
                note = asked.model_dump(exclude={"do"})
        if self._steers(run) and self.world_is_there:
            await self._steer(
                {"do": "change", "change": {"change": "note", "did": asked.do} | note}
            )
        return answer

    @contextlib.asynccontextmanager
    async def _working(self, _: Starlette) -> AsyncIterator[None]:
        async with contextlib.AsyncExitStack() as stack:
            if self._control:
                stack.enter_context(
                    address_file.offered(self._runs[0].path, self.server.url_with_token)
                )
            stack.push_async_callback(self._commands.close)
            for work in self._keep_reading(), self._keep_pace():
                stack.callback(asyncio.create_task(work).cancel)
            yield

    def _reading_share(self) -> float:
        racing = self.world_is_there and self._pace == {"paused": False, "rate": None}
        if self._control and not self._runs[0].watched:
            return 0.0 if racing else UNWATCHED
        return BESIDE_A_RACING_WORLD if racing else WATCHED

    async def _keep_reading(self) -> None:
        while True:
            share, unfinished = self._reading_share(), 0
            for number, run in enumerate(self._runs):
                with contextlib.suppress(AtronError):  # The browser is told when it asks.
                    if share and (run.watched or number <= self._paired):
                        unfinished += not run.open()[1].read(SLICE)
            rest = max(unfinished, 1) * (SLICE / share - SLICE) if share else 0
            await asyncio.sleep(rest if unfinished else max(rest, 0.25))

    async def _keep_pace(self) -> None:
        """Another page, or a world that came back, may have changed the pace."""
        while self._control:
            if self.world_is_there and (self._runs[0].watched or not self._pace):
                with contextlib.suppress(AtronError):
                    self._pace = await self._control({"do": "pace"})
            await asyncio.sleep(1 if self._pace else 0.1)
