"""The page of a run, live or replayed. It follows the run's log on disk.

The browser asks and the server answers: nothing is queued for a browser, so one that stalls
costs nothing, and nothing stands between the world and its log.
"""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter, ValidationError
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response

from atron.base.errors import AtronError
from atron.base.settings import Settings, explain
from atron.base.web.page import Page, whole_number
from atron.monitor.log import NAME, Log
from atron.monitor.web import way_in
from atron.monitor.web.replay import STATIC, Replay
from atron.monitor.web.timeline import Chronicle

Control = Callable[[dict[str, Any]], Awaitable[dict[str, Any]]]

SLICE = 0.01  # seconds of reading the log, between which requests are answered
# The share of the time that reading the log may take.
UNWATCHED, BESIDE_A_RACING_WORLD, WATCHED = 0.01, 0.08, 0.9


class Plain(Settings):
    do: Literal["pause", "resume", "step"]


class Rate(Settings):
    do: Literal["rate"]
    rate: Annotated[float, Field(gt=0)] | None


class Intervention(Settings):
    do: Literal["change"]
    change: dict[str, Any]


Order = Annotated[Plain | Rate | Intervention, Field(discriminator="do")]
_ORDER: TypeAdapter[Order] = TypeAdapter(Order)


class LivePage:
    """Binds at once. The log may appear later. Without `control` the page only replays.

    `control` carries a request to the world: {"do": "pause" | "resume" | "step" | "pace"},
    {"do": "rate", "rate": ticks a second or None} or {"do": "change", "change": {...}}.
    It returns {"paused": bool, "rate": float | None}, or raises AtronError.
    """

    def __init__(
        self,
        folder: Path,
        control: Control | None = None,
        port: int = 0,
        host: str = "127.0.0.1",
        token: str | None = None,
        private: bool = False,
    ) -> None:
        self.world_is_there = False
        self._folder, self._control = Path(folder), control
        self._opened: tuple[Replay, Chronicle] | None = None
        self._run = 0.0  # tells a page that it must forget what it has
        self._pace: dict[str, Any] | None = None
        self._asked = -float("inf")
        routes = {
            "GET /scene": self._scene,
            "GET /stage": self._stage,
            "GET /chronicle": self._chronicle,
            "GET /scenario.toml": self._scenario,
            "POST /control": self._steer,
        }
        self.server = Page(
            STATIC,
            routes,
            port,
            host,
            token=token,
            private=private,
            way_in=way_in.ADVICE if control else None,
            lifespan=self._working,
        )
        self.port = self.server.port
        self.url = self.server.url
        self.welcome = f"Watch at {self.server.address}"
        if not self.server.access.loopback:
            self.welcome = f"Watch at {self.url}\n{way_in.ADVICE}"

    async def serve(self) -> None:
        await self.server.serve()

    def stop(self) -> None:
        self.server.stop()

    def _open(self) -> tuple[Replay, Chronicle]:
        """Begin afresh whenever the folder has come to hold another run."""
        log = Log(self._folder)
        if self._opened:
            replay, chronicle = self._opened
            known = max(replay.searched, chronicle.tick)
            if log.header == replay.log.header and log.last_tick >= known:
                return self._opened
        self._opened, self._run = (Replay(log), Chronicle(log)), time.time()
        return self._opened

    async def _scene(self, request: Request) -> Any:
        self._asked = time.monotonic()
        world = "none" if not self._control else "there" if self.world_is_there else "gone"
        news: dict[str, Any] = {"world": world, "pace": self._pace, "last": 0, "stage": None}
        if self._folder.is_file() or (self._folder / NAME).exists():
            replay = self._open()[0]
            last = replay.log.last_tick
            news |= {"run": self._run, "last": last}
            if replay.search(last, 10 * SLICE):
                tick = min(whole_number(request, "tick", last), last)
                news |= replay.scene(tick, whole_number(request, "after", 0))
        return news

    async def _stage(self, request: Request) -> Any:
        return self._open()[0].stage(whole_number(request, "tick", 0))

    async def _chronicle(self, request: Request) -> Any:
        replay, chronicle = self._open()
        if self._duty() == WATCHED:
            chronicle.read(SLICE)
        return chronicle.outline(whole_number(request, "tick", chronicle.tick), replay.changes)

    async def _scenario(self, request: Request) -> Any:
        replay = self._open()[0]
        tick = whole_number(request, "tick", replay.log.last_tick)
        replay.search(min(tick, replay.log.last_tick))
        return Response(replay.scenario_file(tick), media_type="application/toml")

    async def _steer(self, request: Request) -> Any:
        if not self._control:
            raise AtronError("This is a replay: there is no world to steer.")
        try:
            order = _ORDER.validate_json(await request.body())
        except ValidationError as error:
            raise AtronError(explain(error)) from None
        pace = await self._control(order.model_dump())
        if order.do == "change" and pace["paused"]:  # A change shows in the next tick.
            pace = await self._control({"do": "step"})
        self._pace = pace
        return pace

    @contextlib.asynccontextmanager
    async def _working(self, _: Starlette) -> AsyncIterator[None]:
        with contextlib.ExitStack() as stack:
            if self._control:
                stack.enter_context(way_in.offered(self._folder, self.server.url_with_token))
            for work in self._keep_reading(), self._keep_pace():
                stack.callback(asyncio.create_task(work).cancel)
            yield

    @property
    def _watched(self) -> bool:
        return time.monotonic() - self._asked < 1

    def _duty(self) -> float:
        racing = self.world_is_there and self._pace == {"paused": False, "rate": None}
        if self._control and not self._watched:
            return 0.0 if racing else UNWATCHED
        return BESIDE_A_RACING_WORLD if racing else WATCHED

    async def _keep_reading(self) -> None:
        while True:
            duty, rest = self._duty(), 0.25
            with contextlib.suppress(AtronError):  # The page is told when it asks.
                if duty:
                    done = self._open()[1].read(SLICE)
                    rest = max(rest * done, SLICE / duty - SLICE)
            await asyncio.sleep(rest)

    async def _keep_pace(self) -> None:
        """Another page, or a world that came back, may have changed the pace."""
        while self._control:
            if self.world_is_there and (self._watched or not self._pace):
                with contextlib.suppress(AtronError):
                    self._pace = await self._control({"do": "pace"})
            await asyncio.sleep(1 if self._pace else 0.1)
