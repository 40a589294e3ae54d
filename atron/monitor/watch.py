"""The monitor as a process: it logs the feed, prints it, and serves the page."""

import asyncio
import contextlib
import hmac
import signal
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from atron.base.errors import AtronError
from atron.base.process import Signalled, pulse, say
from atron.base.storage import sync
from atron.monitor import log
from atron.monitor.log import tails
from atron.monitor.log.lines import decode, decode_header
from atron.monitor.log.ownership import claim
from atron.monitor.narration import Narrator
from atron.monitor.subscriber import News, Subscriber
from atron.protocol.codec import ProtocolError
from atron.protocol.controls import Bulletin
from atron.protocol.keys import Invitation

if TYPE_CHECKING:
    from atron.monitor.web.live import LivePage

SYNC_SECONDS = 2.0


@dataclass(frozen=True)
class Watch:
    """All that a monitor's process is told."""

    invitation: Invitation
    out: Path | None = None  # the folder of the log
    set_aside: bool = False  # another run's log in that folder, instead of refusing it
    narrate: bool = False
    port: int | None = None  # of the page, which needs a log
    host: str = "127.0.0.1"
    private: bool = False  # Off loopback, even watching needs the token.
    supervised: bool = False  # The world is known to be coming, and to agree with the log.


def watch(options: Watch, ready: Callable[[], None] = lambda: None) -> None:
    """Run until the world has finished and every tick is in, or until SIGTERM."""
    asyncio.run(Monitor(options, Signalled(signal.SIGTERM, signal.SIGINT)).run(ready))


class Monitor:
    def __init__(self, options: Watch, stop: Signalled) -> None:
        self.options, self.stop = options, stop
        self.subscriber = Subscriber(options.invitation)
        self.narrator = Narrator()
        self.page: LivePage | None = None

    async def run(self, ready: Callable[[], None]) -> None:
        serving = self._open_page()
        ready()
        following = asyncio.create_task(self._follow())
        while not following.done() and not self.stop.yes:
            await asyncio.wait([following], timeout=0.1)
            if self.page:
                self.page.world_is_there = self.subscriber.world is not None
        following.cancel()
        if self.page and serving:
            self.page.stop()
            await serving
        with contextlib.suppress(asyncio.CancelledError):
            await following

    async def _follow(self) -> None:
        """Each time that the world is back, the log is first checked against it."""
        out, run = self.options.out, None
        while True:
            world = await self._find_world()
            if run not in (None, world.run):
                raise ProtocolError("run", "the world at that address is now another run")
            try:
                with contextlib.ExitStack() as stack:
                    writer = stack.enter_context(await self._open_log(out, world)) if out else None
                    if writer or not run:
                        self.subscriber.tick = writer.last_tick if writer else world.tick
                    run = world.run
                    await self._take_news(run, writer)
                return
            except ProtocolError as error:
                self.subscriber.world = None
                if error.code != "silent":
                    raise

    async def _open_log(self, out: Path, world: Bulletin) -> log.LogWriter:
        header = decode_header(world.header)
        claim(out, world.run, self.options.set_aside)
        with log.LogWriter.lock(out):
            if not self.options.supervised and (out / log.NAME).exists():
                tails.repair(out)
                if (out / log.NAME).stat().st_size:
                    await self._cut_back(out, world.tick)
        return log.LogWriter(out, header)

    async def _cut_back(self, out: Path, reached: int) -> None:
        """After a power cut the world may have lost ticks that the log has."""
        ours = log.Log(out)
        tick, step = min(ours.last_tick, reached), 1
        while tick and (line := next(ours.lines(tick))[1]):
            if tails.same(line, await self.subscriber.line(tick) or line):
                break
            tick, step = max(0, tick - step), 2 * step
        if tick < ours.last_tick:
            aside = tails.cut(out, tick, pending=False)
            say(f"monitor: the world has gone back. The ticks after {tick:,} are now in {aside}.")

    async def _take_news(self, run: str, writer: log.LogWriter | None) -> None:
        """Until the world has finished and every tick is in."""
        subscriber, due = self.subscriber, 0.0
        securing: asyncio.Task[None] | None = None
        async with contextlib.aclosing(subscriber.follow(run)) as feed:
            async for news in feed:
                lines = _lines(news)
                if writer:
                    writer.append(lines)
                    writer.flush()
                if self.options.narrate:
                    self._narrate(lines)
                if (now := time.monotonic()) >= due and (not securing or securing.done()):
                    pulse()
                    due = now + SYNC_SECONDS
                    if writer:
                        securing = asyncio.create_task(self._secure(writer.path, subscriber.tick))
                if (state := subscriber.world) and state.finished and subscriber.tick >= state.tick:
                    return

    async def _secure(self, path: Path, tick: int) -> None:
        """The world keeps its journals until the run's own log is safe from a power cut."""
        key = self.options.invitation
        is_own = key.name == "monitor" or path.with_name("run.json").exists()
        with contextlib.suppress(AtronError, ProtocolError):
            await asyncio.to_thread(sync, path)
            if is_own and key.role == "operator":
                await self.subscriber.ask("keep", tick=tick, patience=0.5)

    async def _find_world(self) -> Bulletin:
        attempts = 0
        while True:
            with contextlib.suppress(ProtocolError):
                return await self.subscriber.ask("header", patience=1.0)
            if (attempts := attempts + 1) == 5 and not self.options.supervised:
                where = self.options.invitation.world
                say(f"monitor: waiting for {where}: it is down, or does not know my key")

    def _narrate(self, lines: bytes) -> None:
        records = filter(None, map(decode, lines.splitlines(keepends=True)))
        told = [f"{line}\n" for record in records for line in self.narrator.tell(record)]
        print(end="".join(told), flush=True)

    def _open_page(self) -> asyncio.Task[None] | None:
        options = self.options
        if options.port is None or options.out is None:
            return None
        from atron.monitor.web.live import LivePage  # Without a page, no web library is loaded.

        # The token outlasts a restart, so that an open page finds its way back.
        token = hmac.digest(options.invitation.secret_key.encode(), b"page", "sha256").hex()[:32]
        place = options.port, options.host
        self.page = LivePage(options.out, self._control, *place, token, options.private)
        say(self.page.welcome)
        return asyncio.create_task(self.page.serve())

    async def _control(self, request: dict[str, Any]) -> dict[str, Any]:
        try:
            state = await self.subscriber.ask(
                **(request | {"do": "status"} if request["do"] == "pace" else request)
            )
        except ProtocolError as error:
            raise AtronError(str(error)) from None
        return {"paused": state.paused, "rate": state.rate}


def _lines(news: News) -> bytes:
    gap = log.encode(log.gap(news.lost[0], news.lost[-1])) if news.lost else b""
    return gap + news.records
