"""Serving a page to the browser on this machine, and to no other site open in that browser.

page = LocalPage(app, port=8000)    # binds at once; port 0 takes a free one
page.run()                          # until Ctrl-C, or
await page.serve()                  # in a running loop, until page.stop(), or
with page: ...                      # in a thread of its own
"""

import contextlib
import errno
import ipaddress
import os
import re
import socket
import threading
from collections.abc import Iterator
from typing import Self

import uvicorn
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from atron.base.errors import AtronError

# No other site may frame the page to steer it by clicks, or load what it serves as a picture.
_HEADERS = {
    "X-Frame-Options": "DENY",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # Tomorrow this port may serve another page with the same files.
}


class LocalPage:
    """An ASGI app on a bound port. `host` is "0.0.0.0" inside a container."""

    def __init__(self, app: ASGIApp, port: int = 0, host: str = "127.0.0.1") -> None:
        self._socket = _listen(host, port)
        self.port: int = self._socket.getsockname()[1]
        self.url = f"http://{'127.0.0.1' if host == '0.0.0.0' else host}:{self.port}/"
        config = uvicorn.Config(
            SameSiteOnly(app),
            log_config=None,
            access_log=False,
            proxy_headers=False,
            ws="none",
            timeout_graceful_shutdown=2,
        )
        self._server = _Server(config)
        self._thread = threading.Thread(
            target=self._server.run, args=([self._socket],), daemon=True
        )

    async def serve(self) -> None:
        """Serve in the running loop until `stop`. Signals are left to the caller."""
        await self._server.serve([self._socket])

    def run(self) -> None:
        """Serve until Ctrl-C or `stop`."""
        with self, contextlib.suppress(KeyboardInterrupt):
            while self._thread.is_alive() and not self._server.should_exit:
                threading.Event().wait(0.2)

    def stop(self) -> None:
        """Ask the server to end. Any thread may call this."""
        self._server.should_exit = True

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._thread.join()
        self._socket.close()


class SameSiteOnly:
    """Refuses requests that another site has made the browser send.

    Such a request either carries that site's Origin, or, after DNS rebinding, its name as Host.
    Only a name can be rebound, so `localhost` and any numeric address pass, with any port: a
    container's port may be published under another number.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if scope["type"] == "lifespan" or not (reason := _objection(Headers(scope=scope))):
            await self.app(scope, receive, send_guarded)
        else:
            await PlainTextResponse(reason, 403)(scope, receive, send)


class _Server(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # The page is a guest in its process; Ctrl-C belongs to the host.


def _objection(headers: Headers) -> str | None:
    host = headers.get("host", "").lower()
    name = re.sub(r":\d+$", "", host).strip("[]")
    if name != "localhost":
        try:
            ipaddress.ip_address(name)
        except ValueError:
            return "Open this page as localhost or by its numeric address."
    if headers.get("origin", f"http://{host}").lower() != f"http://{host}":
        return "This page answers only itself, not other sites."
    return None


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise AtronError(f"a port is a number from 0 to 65535, not {port}.")
    try:
        listener = socket.create_server((host, port))
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise AtronError(
                f"port {port} is taken. Choose another with --port; --port 0 finds a free one."
            ) from None
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise AtronError(f"cannot serve on {host}:{port}: {cause}.") from None
    # Connections inherit this; without it each small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
