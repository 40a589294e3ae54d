"""The page of a mind, served to its owner or written as one file."""

import asyncio
import html
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from starlette.requests import Request

from atron.base.errors import AtronError
from atron.base.web.page import Page, as_one_file
from atron.mind_view.reader import Reader
from atron.scenario import Scenario

STATIC = Path(__file__).with_name("static")
MOST_READERS = 4  # Looking at one more robot ends the one that was looked at longest ago.


class MindPage(Page):
    """It shows the robot `first`, or with `?robot=NAME` another of those that `homes` gives."""

    def __init__(
        self,
        homes: Callable[[], dict[str, Path]],
        first: str,
        scenario: Scenario | None,
        seed: int,
        port: int,
        host: str,
    ) -> None:
        self._homes, self._first, self._scenario, self._seed = homes, first, scenario, seed
        self._readers: dict[str, Reader] = {}
        routes = {"GET /robots": self._robots, "GET /now": self._now, "GET /self": self._earlier}
        super().__init__(STATIC, routes, port, host)

    def __exit__(self, *_: object) -> None:
        super().__exit__()
        for reader in self._readers.values():
            reader.close()

    async def _robots(self, _: Request) -> Any:
        return {"names": [*self._homes()], "legend": legend(self._scenario)}

    async def _now(self, request: Request) -> Any:
        return await self._ask(request, "now", "known")

    async def _earlier(self, request: Request) -> Any:
        return await self._ask(request, "earlier", "key")

    async def _ask(self, request: Request, method: str, parameter: str) -> Any:
        name = request.query_params.get("robot") or self._first
        if not (reader := self._readers.pop(name, None)):
            if not (home := self._homes().get(name)):
                raise AtronError("No robot of that name has its home here.")
            reader = Reader(home, self._scenario, self._seed)
        self._readers[name] = reader
        if len(self._readers) > MOST_READERS:
            await asyncio.to_thread(self._readers.pop(next(iter(self._readers))).close)
        argument = request.query_params.get(parameter, "")[:40]
        return await asyncio.wrap_future(reader.ask(method, argument))


def legend(scenario: Scenario | None) -> dict[str, Any]:
    """What the owner knows and the mind does not: which kinds have which looks."""
    if scenario is None:
        return {"kinds": [], "robots": None, "sight": None}
    kinds = [[name, kind.attributes] for name, kind in scenario.things.items()]
    return {"kinds": kinds, "robots": scenario.body.attributes, "sight": scenario.body.sight}


def one_file(still: dict[str, Any], scenario: Scenario | None, text: str) -> bytes:
    """`still` is from `View.still`, and `text` is shown where scripts are switched off."""
    page = as_one_file(STATIC, still | {"legend": legend(scenario)})
    plain = f"<noscript><pre>{html.escape(text)}</pre></noscript>".encode()
    return re.sub(rb"<noscript>.*?</noscript>", lambda _: plain, page, count=1)
