"""The built-in mind as a state machine: percept in, act out. It does no I/O."""

from functools import cached_property
from typing import Any, Self

import msgspec
import numpy as np

from atron.base.errors import AtronError
from atron.base.jit import Cell, Record, kernel
from atron.base.records import column_views, from_columns
from atron.protocol.codec import UNREADABLE, encode
from atron.protocol.messages import Sensation
from atron.protocol.senses import FARTHEST, SILENCE, Act, Percept, Senses
from atron.robot.mind.choice import choose
from atron.robot.mind.company import watch_others
from atron.robot.mind.dispositions import LEAST, MOST
from atron.robot.mind.perception import perceive
from atron.robot.mind.settings import MindSettings
from atron.robot.mind.settling import grow, settle
from atron.robot.mind.speech import hear, learn_words, speak
from atron.robot.mind.spots import learn_spots
from atron.robot.mind.state import CALM, CELLS, LONG_AGO, MIND, NONE, WEIGHTS, check
from atron.robot.mind.steering import learn_ground
from atron.robot.mind.world_image import learn_way
from atron.robot.mind.world_memory import revalue

FORMAT = 1
BIRTH_WEIGHTS = 0.01  # the spread of W at birth: enough to make first stances differ


@kernel
def live(mind: Record, settings: Record, felt: Record) -> tuple[float, float, int]:
    """One waking moment. Returns the position to go to, and the word to say."""
    seen = perceive(mind, settings, felt)
    watch_others(mind, settings, felt, seen)
    voice = hear(mind, settings, felt)
    minded = settle(mind, settings, felt, seen, voice)

    if settings.learning:
        learn_words(mind, settings)
        learn_ground(mind, felt)
        learn_spots(mind, felt)
        learn_way(mind, settings, felt)
        if minded != NONE:
            grow(mind, settings, minded == seen)

    choose(mind, settings, felt)
    word = speak(mind, settings, felt, minded)

    mind.tick, mind.x, mind.y, mind.underfoot = felt.tick, felt.x, felt.y, felt.ground[0]
    mind.load, mind.fatigue = felt.load, felt.fatigue
    return min(FARTHEST, max(-FARTHEST, mind.to_x)), min(FARTHEST, max(-FARTHEST, mind.to_y)), word


@kernel
def _live_alone(own: Cell, given: Cell, sensed: Cell) -> tuple[float, float, int]:
    return live(own[0], given[0], sensed[0])


class Mind:
    """A newborn knows nothing: `seed` gives it random leanings and random babble."""

    def __init__(self, seed: int, settings: MindSettings | None = None) -> None:
        self.settings = settings or MindSettings()
        self.packed_settings = self.settings.packed()
        self._senses = Senses()
        self.cell = np.zeros(1, MIND)
        self.state: Record = self.cell[0]
        random = np.random.default_rng(seed)
        leanings = random.normal(0, BIRTH_WEIGHTS, (CELLS, CELLS))
        self.state["chance"] = random.integers(2**63)
        self.state["weights"] = (leanings + leanings.T) / 2
        self.state["voice"] = random.normal(0, 0.1, self.state["voice"].shape)
        self.state["fellow"] = NONE
        self.state["spots"]["time"] = LONG_AGO
        self._lose_the_thread()

    @property
    def age(self) -> int:
        """The ticks that it has lived through."""
        return int(self.state["age"])

    @property
    def compiled(self) -> bool:
        """Whether `live` on `cell` and `packed_settings` is all that a step of this mind does."""
        return type(self) is Mind

    def move_into(self, cell: np.ndarray) -> None:
        """From now on keep the state in `cell`, one row of an array that holds many minds."""
        cell[:] = self.cell
        self.cell, self.state = cell, cell[0]
        self.__dict__.pop("_parts", None)

    def step(self, percept: Percept) -> Act:
        if type(percept) is not Sensation:  # That was checked on receipt; kernels check no index.
            percept = _checked(percept)
        self._senses.write(percept)
        return Act(*self.respond(self._senses))

    def respond(self, senses: Senses) -> tuple[tuple[float, float], int | None]:
        """`step`, for a caller that holds the percept as a record already."""
        x, y, word = _live_alone(self.cell, self.packed_settings, senses.cell)
        return (x, y), None if word == SILENCE else word

    def save(self) -> bytes:
        return encode(self._parts)

    @cached_property
    def _parts(self) -> dict[str, Any]:
        """What is saved. The columns are views, and so always up to date."""
        settings = self.settings.model_dump()
        return {"format": FORMAT, "settings": settings, "state": column_views(self.cell)}

    def load(self, saved: bytes) -> None:
        """Become exactly the mind that was saved, but for keeping these settings."""
        self.cell[:] = _unpack(saved)[1]

    @classmethod
    def from_saved(cls, saved: bytes) -> Self:
        """The mind that was saved, with the settings that it had."""
        settings, cell = _unpack(saved)
        mind = cls(0, settings)
        mind.cell[:] = cell
        return mind

    def disturb(self, drift: float = 0.0) -> None:
        """Wake in a world that has moved on: the activation is jolted, and must settle again.

        The weights stay exact, unless `drift` asks for noise of that many times their spread.
        """
        state, entries = self.state, self.state["entries"]
        random = np.random.default_rng(state["chance"])
        jolted = state["activation"] + random.normal(0, self.settings.jolt, CELLS)
        state["activation"] = jolted.clip(-1, 1)
        self._lose_the_thread()
        if drift == 0:
            return
        for name in WEIGHTS:
            weights = state[name][:entries] if name in ("worth", "claims") else state[name]
            if weights.size:
                weights += random.normal(0, drift * weights.std(), weights.shape)
        self._make_lawful()

    def quieten(self) -> None:
        """Keep the weights alone: no activation and no mode."""
        self.state["activation"], self.state["mode"] = 0, CALM

    def _lose_the_thread(self) -> None:
        """Drop what was true only of the last moments."""
        state = self.state
        state["traces"]["time"] = state["echoes"]["time"] = LONG_AGO
        state["other_seen"] = state["other_sensed"] = state["spoke"] = LONG_AGO
        state["place"] = state["step_to"] = state["underfoot"] = NONE
        state["load"] = state["until"] = 0

    def _make_lawful(self) -> None:
        """Bring noisy weights back into the ranges that their learning rules keep them in."""
        state = self.state
        values, vectors = np.linalg.eigh((state["weights"] + state["weights"].T) / 2)
        state["weights"] = vectors * values.clip(0, 1) @ vectors.T
        state["claims"] = state["claims"].clip(0, 1)
        state["dispositions"] = state["dispositions"].clip(np.log(LEAST), np.log(MOST))
        for entry in range(state["entries"]):
            revalue(state, entry, state["worth"][entry])


def _checked(percept: Percept) -> Percept:
    try:
        return msgspec.convert(msgspec.structs.asdict(percept), Percept)
    except msgspec.ValidationError as error:
        raise AtronError(f"no robot can sense this: {error}") from None


def _unpack(saved: bytes) -> tuple[MindSettings, np.ndarray]:
    try:
        parts = msgspec.msgpack.decode(saved)
        if parts["format"] != FORMAT:
            raise AtronError(
                f"this mind was saved in format {parts['format']!r:.20}, and this Atron reads "
                f"format {FORMAT}: upgrade Atron"
            )
        cell = from_columns(parts["state"], MIND).reshape(1)
        check(cell[0])
        return MindSettings.check(parts["settings"]), cell
    except (*UNREADABLE, KeyError, TypeError) as error:
        raise AtronError(f"this is no saved mind of Atron's ({error})") from None
