"""What the page of a local run does by starting `atron` commands: kill, respawn, add, fork, mind.

These commands read robots' homes. Each is a process of its own, so the monitor never holds a mind.
"""

import asyncio
import contextlib
import itertools
import os
import re
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import quote

import orjson

from atron.base.errors import AtronError
from atron.base.web.access import TOKEN_VARIABLE

# The `atron` command, made to end with its parent. -P keeps the working folder off its path.
_PROGRAM = (
    "import runpy, signal; from atron.base.forking import die_with; "
    "die_with({parent}, signal.SIGTERM); runpy.run_module('atron', run_name='__main__')"
)
# These were meant for the command that started the run.
_NOT_INHERITED = ("ATRON_SET", "ATRON_PORT", "ATRON_LISTEN", "ATRON_HOST", "ATRON_PULSE")


class Command:
    """A running `atron` command. `result` gives its output, or raises its complaint."""

    def __init__(self, process: Process) -> None:
        self._process = process
        self._output = b""
        self.result = asyncio.create_task(self._finish())

    async def address(self) -> str:
        """Wait for the first address that it prints."""
        while not (found := re.search(rb"(http://[^/]+/)", self._output)):
            await self.poll()
        return found[1].decode()

    async def poll(self) -> None:
        """Wait a moment for something that the command does before it ends."""
        if self.result.done():
            raise AtronError(f"the command has ended too early. {self.result.result()}".strip())
        await asyncio.sleep(0.05)

    async def stop(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            self._process.terminate()
        with contextlib.suppress(AtronError):
            await self.result

    async def _finish(self) -> str:
        assert self._process.stdout
        assert self._process.stderr
        errors = asyncio.create_task(self._process.stderr.read())
        while text := await self._process.stdout.read(2**16):
            self._output += text
        lines = (await errors).decode(errors="replace").strip().splitlines()
        if status := await self._process.wait():
            complaint = lines[-1] if lines else f"the command has ended with status {status}."
            raise AtronError(complaint.removeprefix("atron: "))
        return self._output.decode(errors="replace")


class Commands:
    def __init__(self, token: str) -> None:
        self._token = token
        self._minds: dict[Path, Command] = {}  # One view serves all robots of a run.
        self._fork: Command | None = None
        self._starting = asyncio.Lock()

    async def run(self, *arguments: object) -> str:
        return await asyncio.shield((await self._start(*arguments)).result)

    async def earlier_selves(self, folder: Path, robot: str) -> Any:
        """The ticks at which the robot's mind was kept."""
        robots = orjson.loads(await self.run("status", folder, "--json"))["robots"]
        return robots.get(robot, {}).get("earlier", [])

    async def mind(self, folder: Path, robot: str) -> str:
        """The address, with this page's token, of the view of a robot's mind."""
        async with self._starting:
            view = self._minds.get(folder)
            if view is None or view.result.done():
                view = self._minds[folder] = await self._start("mind", folder, robot, "--port=0")
        return f"{await view.address()}?robot={quote(robot)}#token={self._token}"

    async def fork(
        self, folder: Path, tick: int, until: int, settings: Iterable[str]
    ) -> tuple[Path, Command]:
        """Start a branch in a folder beside the trunk's, and return once it is there."""
        async with self._starting:
            if self._fork and not self._fork.result.done():
                raise AtronError("The last branch is still running.")
            names = (folder.with_name(f"{folder.name}-fork{n}") for n in itertools.count(1))
            out = next(path for path in names if not os.path.lexists(path))
            options = [f"--out={out}", f"--at={tick}", f"--ticks={until}", "--rate=0"]
            options += [f"--set={setting}" for setting in settings]
            fork = self._fork = await self._start("fork", folder, *options)
        while not (out / "run.json").exists():
            await fork.poll()
        return out, fork

    async def close(self) -> None:
        running = [*self._minds.values(), self._fork]
        await asyncio.gather(*(command.stop() for command in running if command))

    async def _start(self, *arguments: object) -> Command:
        inherited = {key: value for key, value in os.environ.items() if key not in _NOT_INHERITED}
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-c", _PROGRAM.format(parent=os.getpid())),
            *map(str, arguments),
            stdin=DEVNULL,
            stdout=PIPE,
            stderr=PIPE,
            env=inherited | {TOKEN_VARIABLE: self._token},
        )
        return Command(process)
