"""The page of a run, served to the browser. It follows the run's log on disk."""

import ipaddress
import secrets
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from starlette.applications import Starlette

from atron.local_page import LocalPage

Control = Callable[[dict[str, Any]], Awaitable[dict[str, Any]]]


class LivePage:
    """Binds at once. The log may appear later.

    `control` carries a request to the world: {"do": "pause" | "resume" | "step" | "pace"},
    {"do": "rate", "rate": ticks a second or None} or {"do": "change", "change": {...}}.
    It returns {"paused": bool, "rate": float | None}, or raises AtronError.
    """

    def __init__(
        self, folder: Path, control: Control | None = None, port: int = 0, host: str = "127.0.0.1"
    ) -> None:
        self.world_is_there = False
        self._server = LocalPage(Starlette(), port, host)
        near = host == "localhost" or ipaddress.ip_address(host).is_loopback
        self._token = None if near else secrets.token_urlsafe(16)
        self.port = self._server.port
        self.url = self._server.url + (f"#token={self._token}" if self._token else "")

    async def serve(self) -> None:
        await self._server.serve()

    def stop(self) -> None:
        self._server.stop()
