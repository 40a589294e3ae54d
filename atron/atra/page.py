"""The server behind Atra's page. It keeps no picture: the browser sends back a picture's bits."""

import asyncio
import base64
import contextlib
import io
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, ValidationError
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from atron.atra import pictures
from atron.atra.fake import FakeAtra
from atron.atra.memory import RULES, Atra, editing, load_or_start
from atron.atra.pictures import PICTURE_BITS, SIDE
from atron.atra.words import word_pattern
from atron.base.errors import AtronError

LARGEST_UPLOAD = 256 * 2**20

_LARGEST_MESSAGE = 2**16
_PREVIEW = (640, 640)


class _Showing(BaseModel):
    """A picture held up to both Atras, perhaps with a word."""

    pattern: Annotated[
        list[Literal[-1, 1]], Field(min_length=PICTURE_BITS, max_length=PICTURE_BITS)
    ]
    name: Annotated[str, Field(max_length=1000)]
    word: str = ""

    @property
    def picture(self) -> NDArray[np.uint8]:
        """The 6×6 picture of full colours, whose pattern is this pattern again."""
        return np.where(np.reshape(self.pattern, (SIDE, SIDE, 3)) > 0, 255, 0).astype(np.uint8)


class _Room:
    """Atra and the fake, side by side. With a `file`, Atra lives there, for commands too."""

    def __init__(self, file: Path | None, rule: str | None) -> None:
        self._file, self._rule = file, rule
        self._own, self._fake = Atra(rule or RULES[0]), FakeAtra()
        self._decoding = asyncio.Lock()  # One at a time: a large picture takes much memory.
        with self._changing():
            pass  # A file that cannot be used is reported before the page opens.

    async def state(self, request: Request) -> Response:
        atra = self._atra()
        file = self._file.name if self._file else None
        return JSONResponse({"heard": list(atra.heard.items()), "rule": atra.rule, "file": file})

    async def see(self, request: Request) -> Response:
        data = await _body(request, LARGEST_UPLOAD)
        async with self._decoding:
            return JSONResponse(await asyncio.to_thread(_sight, data))

    async def hear(self, request: Request) -> Response:
        showing = await _showing(request)
        with self._changing() as atra:
            atra.hear(showing.picture, showing.word)
        self._fake.hear(showing.name, showing.word)
        return await self.state(request)

    async def leak(self, request: Request) -> Response:
        showing = await _showing(request)
        real, fake = self._atra().leak(showing.picture), self._fake.leak(showing.name)
        nearest = word_pattern(real.candidates[0].word).tolist() if real.candidates else []
        bits = {"recalled": real.recalled, "nearest": nearest}
        return JSONResponse({"real": real.as_json() | bits, "fake": fake.as_json()})

    async def reset(self, request: Request) -> Response:
        with self._changing() as atra:
            atra.reset()
        self._fake = FakeAtra()
        return await self.state(request)

    def _atra(self) -> Atra:
        return load_or_start(self._file, self._rule) if self._file else self._own

    def _changing(self) -> contextlib.AbstractContextManager[Atra]:
        return editing(self._file, self._rule) if self._file else contextlib.nullcontext(self._own)


def app(file: Path | None = None, rule: str | None = None) -> Starlette:
    room = _Room(file, rule)
    actions = (room.see, room.hear, room.leak, room.reset)
    routes = [
        Route("/state", room.state),
        *(Route(f"/{action.__name__}", action, methods=["POST"]) for action in actions),
        Mount("/", StaticFiles(directory=Path(__file__).parent / "static", html=True)),
    ]
    return Starlette(routes=routes, exception_handlers={AtronError: _refusal})


def _sight(data: io.BytesIO) -> dict[str, Any]:
    image = pictures.as_it_looks(data)
    sums = pictures.block_sums(image)
    colours = np.rint(sums / (image.width * image.height)).astype(int)
    image.thumbnail(_PREVIEW)
    image.save(preview := io.BytesIO(), "JPEG", quality=92)
    return {
        "pattern": pictures.pattern_of(sums).tolist(),
        "colours": colours.reshape(-1, 3).tolist(),
        "preview": f"data:image/jpeg;base64,{base64.b64encode(preview.getvalue()).decode()}",
    }


async def _showing(request: Request) -> _Showing:
    try:
        return _Showing.model_validate_json((await _body(request, _LARGEST_MESSAGE)).getvalue())
    except ValidationError as error:
        first = error.errors()[0]
        raise AtronError(
            f"{'.'.join(map(str, first['loc'])) or 'request'}: {first['msg']}."
        ) from None


async def _body(request: Request, limit: int) -> io.BytesIO:
    too_large = AtronError(f"this is larger than the limit of {limit / 2**20:.3g} MiB.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body = io.BytesIO()
    async for chunk in request.stream():
        if body.tell() + body.write(chunk) > limit:
            raise too_large
    body.seek(0)
    return body


async def _refusal(request: Request, error: Exception) -> Response:
    return JSONResponse({"error": str(error)}, 400)
