"""A page for its owner: a folder of static files, and routes that answer in JSON.

    async def state(request): return {"tick": 7}
    page = Page(STATIC, {"GET /state": state}, port=0)
    print(page.address)
    page.run()

The styles and scripts that all pages share are served under `shared/`.
"""

import base64
import re
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import Any

import orjson
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Lifespan

from atron.base.errors import AtronError
from atron.base.process import say
from atron.base.web.access import TOKEN_HEADER, Access
from atron.base.web.server import LocalPage
from atron.base.word import WORD_BITS

Handler = Callable[[Request], Awaitable[Any]]
"""It returns a `Response`, or a value to send as JSON. An `AtronError` becomes a refusal."""

LARGEST_REQUEST = 2**20  # bytes
SHARED = Path(__file__).with_name("static")
_CONSTANTS = f"export const WORD_BITS = {WORD_BITS};\n"  # the module shared/constants.js
_PRINTED = "Open the address with the token, which its command has printed."


class Page(LocalPage):
    """It binds at once. `access.py` says who gets an answer; a POST counts as acting.

    `advice` tells a refused caller how the owner gets the token. Without it, the address with
    the token is printed when a caller on loopback is first refused.
    """

    def __init__(
        self,
        static: Path,
        routes: Mapping[str, Handler],
        port: int = 0,
        host: str = "127.0.0.1",
        *,
        token: str | None = None,
        private: bool = True,
        advice: str | None = None,
        largest_request: int = LARGEST_REQUEST,
        lifespan: Lifespan[Starlette] | None = None,
    ) -> None:
        self.access = Access(host, token, private)
        self._advice, self._largest = advice, largest_request
        self._token_printed = False
        everything = [
            *(self._route(name, handler) for name, handler in routes.items()),
            Route("/shared/constants.js", Response(_CONSTANTS, media_type="text/javascript")),
            Mount("/shared", StaticFiles(directory=SHARED)),
            Mount("/", StaticFiles(directory=static, html=True)),
        ]
        super().__init__(Starlette(routes=everything, lifespan=lifespan), port, host)

    @property
    def url_with_token(self) -> str:
        return f"{self.url}#token={self.access.token}"

    @property
    def address(self) -> str:
        """What to print for the owner. It holds the token only where the owner needs it."""
        return self.url if self.access.recognises_owner() else self.url_with_token

    def _route(self, name: str, handler: Handler) -> Route:
        method, path = name.split()

        async def endpoint(request: Request) -> Response:
            trusted = self.access.trusts(request)
            if not trusted and (objection := self.access.objection(method == "POST")):
                self._print_token()
                raise HTTPException(403, f"{objection}\n{self._advice or _PRINTED}")
            length = int(request.headers.get("content-length", self._largest + 1))
            if method == "POST" and length > self._largest:
                raise HTTPException(
                    413, f"A request must state its length, {self._largest:,} bytes at most."
                )
            try:
                answer = await handler(request)
            except AtronError as error:
                answer = PlainTextResponse(str(error).encode(errors="replace"), 400)
            if not isinstance(answer, Response):
                answer = Response(_json(answer), media_type="application/json")
            if trusted:  # Sent back with the next request, it spares the search for the caller.
                answer.headers[TOKEN_HEADER] = self.access.token
            return answer

        return Route(path, endpoint, methods=[method])

    def _print_token(self) -> None:
        if self.access.loopback and not self._advice and not self._token_printed:
            self._token_printed = True
            say(f"A browser was refused. If it is yours, open {self.url_with_token}")


def whole_number(request: Request, key: str, default: int) -> int:
    """A parameter of the request's query."""
    text = request.query_params.get(key)
    if text is not None and not (text.isdecimal() and len(text) < 18):
        raise AtronError(f"{key} must be a whole number, not {text[:20]!r}.")
    return default if text is None else int(text)


def as_one_file(static: Path, stored: Any) -> bytes:
    """The page with its styles and scripts inside, and with `stored` for shared/server.js to give.

    `index.html` must load `main.js`, and modules must import by `from "./NAME"`.
    """
    sources = {"shared/constants.js": _CONSTANTS}
    for prefix, folder in ("", static), ("shared/", SHARED):
        for path in sorted(folder.glob("*.*")):
            # A module at a data: address has no folder, so the import map finds its neighbours.
            text = path.read_text(encoding="utf-8").replace(' from "./', f' from "{prefix}')
            sources[prefix + path.name] = text
    modules = {
        name: f"data:text/javascript;base64,{base64.b64encode(text.encode()).decode()}"
        for name, text in sources.items()
        if name.endswith(".js")
    }
    scripts = (
        f'<script type="application/json" id="stored">{_embedded(stored)}</script>\n'
        f'<script type="importmap">{_embedded({"imports": modules})}</script>\n'
        '<script type="module">import "main.js";</script>'
    )
    page = re.sub(
        r'<link rel="stylesheet" href="(.+?)">',
        lambda link: f"<style>{sources[link[1]]}</style>",
        sources["index.html"],
    )
    return page.replace('<script type="module" src="main.js"></script>', scripts).encode()


def _json(value: Any) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)


def _embedded(value: Any) -> str:
    """JSON in which no name can end the script that holds it."""
    return _json(value).decode().replace("<", "\\u003c")
