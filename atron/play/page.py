"""The player's page. It can join, walk, speak and leave, and is told the player's percepts."""

import asyncio
import threading
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError
from starlette.requests import Request

from atron.base.errors import AtronError
from atron.base.settings import explain
from atron.base.web.page import Page, whole_number
from atron.play.player import Player
from atron.protocol.keys import Invitation
from atron.protocol.senses import FARTHEST, WORDS

STATIC = Path(__file__).with_name("static")

Coordinate = Annotated[float, Field(ge=-FARTHEST, le=FARTHEST)]


class PlayerInput(BaseModel, strict=True, extra="forbid"):
    """A key that is left out changes nothing. A `goal` of null stops the body."""

    goal: tuple[Coordinate, Coordinate] | None = None
    run: bool = False
    word: Annotated[int, Field(ge=0, lt=WORDS)] | None = None


class PlayPage(Page):
    def __init__(self, invitation: Invitation, port: int, host: str) -> None:
        self.player: Player | None = None  # of the last visit
        self._invitation, self._visits = invitation, 0
        self._visit: threading.Thread | None = None
        routes = {
            "GET /news": self._news,
            "POST /join": self._join,
            "POST /act": self._act,
            "POST /leave": self._leave,
        }
        super().__init__(STATIC, routes, port, host)

    def leave(self) -> None:
        if self.player and self._visit:
            self.player.stop.yes = True
            self._visit.join()

    async def _news(self, request: Request) -> dict[str, Any]:
        news = {"name": self._invitation.name, "visit": self._visits}
        if not (player := self.player):
            return news | {"state": "outside"}
        if player.fault and not player.tick:
            return news | {"state": "outside", "fault": player.fault}
        if player.stop.yes:
            return news | {"state": "left", "result": player.result(), "fault": player.fault}
        return news | {"state": "inside"} | player.news(whole_number(request, "after", 0))

    async def _join(self, _: Request) -> None:
        if self.player and self.player.stop.yes:
            await asyncio.to_thread(self.leave)  # The last visit may still be saying goodbye.
        if not (self._visit and self._visit.is_alive()):
            self.player, self._visits = Player(), self._visits + 1
            self._visit = threading.Thread(target=self.player.visit, args=[self._invitation])
            self._visit.start()

    async def _act(self, request: Request) -> None:
        try:
            asked = PlayerInput.model_validate_json(await request.body())
        except ValidationError as error:
            raise AtronError(explain(error)) from None
        if not self.player or self.player.stop.yes:
            raise AtronError("You are not in the world.")
        if "goal" in asked.model_fields_set:
            self.player.walk(asked.goal, asked.run)
        if asked.word is not None:
            self.player.say(asked.word)

    async def _leave(self, _: Request) -> None:
        await asyncio.to_thread(self.leave)
