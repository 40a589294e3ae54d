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
from starlette.requests import Request

from atron.atra import pictures
from atron.atra.fake import FakeAtra
from atron.atra.memory import RULES, Atra, editing, load_or_start
from atron.atra.pictures import PICTURE_BITS, SIDE
from atron.atra.words import word_pattern
from atron.base.errors import AtronError
from atron.base.web.page import Page

LARGEST_UPLOAD = 256 * 2**20
STATIC = Path(__file__).with_name("static")

_PREVIEW = (640, 640)


class _Shown(BaseModel):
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


class _Handlers:
    """Atra and the fake, side by side. With a `file`, Atra lives there, for commands too."""

    def __init__(self, file: Path | None, rule: str | None) -> None:
        self._file, self._rule = file, rule
        self._own, self._fake = Atra(rule or RULES[0]), FakeAtra()
        self._decoding = asyncio.Lock()  # One at a time: a large picture takes much memory.
        with self._changing():
            pass  # A file that cannot be used is reported before the page opens.

    async def state(self, request: Request) -> dict[str, Any]:
        atra = self._atra()
        file = self._file.name if self._file else None
        return {"heard": list(atra.heard.items()), "rule": atra.rule, "file": file}

    async def see(self, request: Request) -> dict[str, Any]:
        data = io.BytesIO(await request.body())
        async with self._decoding:
            return await asyncio.to_thread(_sight, data)

    async def hear(self, request: Request) -> dict[str, Any]:
        shown = await _shown(request)
        with self._changing() as atra:
            atra.hear(shown.picture, shown.word)
        self._fake.hear(shown.name, shown.word)
        return await self.state(request)

    async def leak(self, request: Request) -> dict[str, Any]:
        shown = await _shown(request)
        real, fake = self._atra().leak(shown.picture), self._fake.leak(shown.name)
        nearest = word_pattern(real.candidates[0].word).tolist() if real.candidates else []
        bits = {"recalled": real.recalled, "nearest": nearest}
        return {"real": real.as_json() | bits, "fake": fake.as_json()}

    async def reset(self, request: Request) -> dict[str, Any]:
        with self._changing() as atra:
            atra.reset()
        self._fake = FakeAtra()
        return await self.state(request)

    def _atra(self) -> Atra:
        return load_or_start(self._file, self._rule) if self._file else self._own

    def _changing(self) -> contextlib.AbstractContextManager[Atra]:
        return editing(self._file, self._rule) if self._file else contextlib.nullcontext(self._own)


def page(file: Path | None = None, rule: str | None = None, port: int = 0) -> Page:
    handlers = _Handlers(file, rule)
    actions = (handlers.see, handlers.hear, handlers.leak, handlers.reset)
    routes = {f"POST /{action.__name__}": action for action in actions}
    return Page(
        STATIC, {"GET /state": handlers.state, **routes}, port, largest_request=LARGEST_UPLOAD
    )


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


async def _shown(request: Request) -> _Shown:
    try:
        return _Shown.model_validate_json(await request.body())
    except ValidationError as error:
        first = error.errors()[0]
        raise AtronError(
            f"{'.'.join(map(str, first['loc'])) or 'request'}: {first['msg']}."
        ) from None
