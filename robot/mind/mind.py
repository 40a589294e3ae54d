"""The built-in mind as a state machine: percept in, act out. It does no I/O."""

import copy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from typing import Any, Self

import msgpack
import msgspec
import numpy as np

from atron.base.errors import AtronError
from atron.protocol.messages import PerceptMessage
from atron.protocol.senses import ATTRIBUTES, SILENCE, WORDS, Act, Percept, Senses
from atron.robot.mind import restoring
from atron.robot.mind.dispositions import LEAST, MOST
from atron.robot.mind.live import live, live_alone
from atron.robot.mind.questions import ENTRY, MEANING, VALLEY, WORD, ask
from atron.robot.mind.records import MIND, records_for
from atron.robot.mind.saved import parts_of, unpack
from atron.robot.mind.settings import MOST_DRIFT, MindSettings
from atron.robot.mind.state import APPROACH, AVOID, CALM, CELLS, DISPOSITIONS, LONG_AGO, NONE, check

__all__ = ["Mind", "live"]

BIRTH_WEIGHTS = 0.01  # the spread of W at birth: enough to make first stances differ
BIRTH_VOICE = 0.1  # that of M, which gives the first babble

# The `mind` table of the society that is making a mind. So a subclass gets it however it is made.
_society_settings: ContextVar[MindSettings] = ContextVar("society_settings")


@contextmanager
def born_with(settings: MindSettings) -> Iterator[None]:
    outer = _society_settings.set(settings)
    try:
        yield
    finally:
        _society_settings.reset(outer)


class Mind:
    """A newborn knows nothing: `seed` gives it random leanings and random babble.

    `state` holds its arrays by name (docs/rules.md). Looks are written as letters, such as "ACF".
    """

    def __init__(self, seed: int, settings: MindSettings | None = None) -> None:
        self._take(settings or _society_settings.get(None) or MindSettings())
        random = np.random.default_rng(seed)
        leanings = random.normal(0, BIRTH_WEIGHTS, (CELLS, CELLS))
        self.state["chance"] = random.integers(2**63)
        self.state["weights"] = (leanings + leanings.T) / 2
        self.state["voice"] = random.normal(0, BIRTH_VOICE, self.state["voice"].shape)
        self.state["fellow"], self.state["trust"] = NONE, 1
        self.state["spots"]["time"] = LONG_AGO
        restoring.forget_the_moment(self.state)

    @property
    def age(self) -> int:
        """The ticks that it has lived through."""
        return int(self.state["age"])

    @property
    def compiled(self) -> bool:
        """Whether `live` on `cell` and `packed_settings` is all that a step of this mind does."""
        return type(self) is Mind

    def step(self, percept: Percept) -> Act:
        # Kernels check no index. A message was checked on receipt.
        if type(percept) is not PerceptMessage:
            percept = _checked(percept)
        self._senses.write(percept)
        return Act(*self.respond(self._senses))

    def respond(self, senses: Senses) -> tuple[tuple[float, float], int | None]:
        """`step`, for a caller that holds the percept as a record already."""
        x, y, word = live_alone(self._stock_cell, self._stock_settings, senses.cell)
        return (x, y), None if word == SILENCE else word

    def word_for(self, looks: str) -> int:
        """The word that it would say for these looks, whether or not it has ever seen them."""
        cell = self._scratch()
        return self._ask(cell, WORD, self._ask(cell, ENTRY, _appearance(looks)))

    def meaning_of(self, word: int) -> str | None:
        """The looks that it takes a word to mean, or None if it does not understand the word."""
        if word not in range(WORDS):
            raise AtronError(f"a word is a whole number from 0 to {WORDS - 1}, not {word!r:.40}")
        return None if self.settings.deaf else self._looks(MEANING, int(word))

    def stance(self, looks: str) -> int:
        """-1 if it would shun a thing with these looks, +1 if it would seek it, and else 0."""
        cell = self._scratch()
        core = cell["cores"][0, self._ask(cell, ENTRY, _appearance(looks))]
        return int(core[APPROACH] > 0) - int(core[AVOID] > 0)

    def valley(self) -> str | None:
        """The looks in whose valley of W its activation would come to rest, with no cue."""
        return self._looks(VALLEY, 0)

    def words(self) -> list[int]:
        """Its word for each entry of its WorldMemory."""
        cell = self._scratch()
        return [self._ask(cell, WORD, entry) for entry in range(self.state["entries"])]

    def copy(self) -> Self:
        """A mind of its own that goes on exactly alike."""
        return copy.deepcopy(self)

    def save(self) -> bytes:
        parts = self._parts
        if self.settings.user_rules:
            if self.packed_settings.tobytes() != self._as_given:
                raise AtronError("your rule has changed a setting, which it may only read")
            try:
                check(self.state)
            except ValueError as error:
                raise AtronError(f"your rule has left the mind unfit to store: {error}") from None
            parts = parts | {"words": self.words()}
        saved: bytes = msgpack.packb(parts)
        return saved

    def load(self, saved: bytes) -> None:
        """Become the mind that was saved. It keeps its speech rule, and no other setting."""
        stored = unpack(saved)
        settings = restoring.keeping_speech(self.settings, stored.settings)
        cell = restoring.fitted(stored.cell, records_for(settings).mind)
        if settings != self.settings:
            self._take(settings)
        self.cell[:] = cell

    @classmethod
    def from_saved(cls, saved: bytes) -> Self:
        """The mind that was saved, with the settings that it had."""
        settings = unpack(saved).settings
        restoring.require_loaded(*settings.user_rules)
        with born_with(settings):
            mind = cls(0)
        mind.load(saved)
        return mind

    def disturb(self, drift: float = 0.0) -> None:
        """Wake in a world that has moved on: the activation is jolted, and must settle again.

        The weights stay exact, unless `drift` asks for noise of that many times their spread.
        """
        if not 0 <= drift <= MOST_DRIFT:
            raise AtronError(f"drift must be from 0 to {MOST_DRIFT:g}, not {drift}")
        restoring.disturb(self.state, self.settings.jolt, drift)

    def quieten(self) -> None:
        """Keep the weights alone: no activation and no mode."""
        self.state["activation"], self.state["mode"] = 0, CALM

    def freeze_dispositions(self, weights: Sequence[float]) -> None:
        """Give it these five dispositions, which no experience moves from now on."""
        if np.shape(weights) != (len(DISPOSITIONS),) or np.isnan(weights).any():
            raise AtronError(f"give one number for each of {', '.join(DISPOSITIONS)}")
        self._take(self.settings.changed({"dispositions": False}), self.cell)
        self.state["dispositions"] = np.log(np.clip(weights, LEAST, MOST))

    def __getstate__(self) -> dict[str, Any]:
        made_anew = (
            "state",
            "packed_settings",
            "_stock_cell",
            "_stock_settings",
            "_senses",
            "_parts",
        )
        return {name: value for name, value in vars(self).items() if name not in made_anew}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes)
        stored = self.cell
        self._take(self.settings)
        self.cell[:] = stored

    def _take(self, settings: MindSettings, cell: np.ndarray | None = None) -> None:
        records = records_for(settings)
        self.settings, self.packed_settings, self._senses = settings, records.settings, Senses()
        self._own_values, self._as_given = records.own_values, records.settings.tobytes()
        self._stock_settings = np.ndarray(1, records.stock_settings, records.settings)
        self._stock_settings.flags.writeable = False  # So the kernels get one type for all minds.
        self._keep_in(np.zeros(1, records.mind) if cell is None else cell)

    def _keep_in(self, cell: np.ndarray) -> None:
        self.cell, self._stock_cell = cell, np.ndarray(1, MIND, cell)
        self.state: Any = cell[0]
        vars(self).pop("_parts", None)

    @cached_property
    def _parts(self) -> dict[str, Any]:
        return parts_of(self.settings.model_dump() | self._own_values, self.cell)

    def _scratch(self) -> np.ndarray:
        return self.cell.view(np.uint8).copy().view(self.cell.dtype)

    def _ask(self, cell: np.ndarray, question: int, about: int) -> int:
        return ask(np.ndarray(1, MIND, cell), self._stock_settings, question, about)

    def _looks(self, question: int, about: int) -> str | None:
        entry = self._ask(self._scratch(), question, about)
        return None if entry == NONE else letters(self.state["cores"][entry])


def letters(core: np.ndarray) -> str:
    return "".join(letter for letter, cell in zip(ATTRIBUTES, core, strict=False) if cell > 0)


def _appearance(looks: str) -> int:
    if not (isinstance(looks, str) and set(looks.upper()) <= set(ATTRIBUTES)):
        raise AtronError(f"looks are letters of {ATTRIBUTES}, not {looks!r:.40}")
    return sum(1 << ATTRIBUTES.index(letter) for letter in set(looks.upper()))


def _checked(percept: Percept) -> Percept:
    try:
        return msgspec.convert(msgspec.structs.asdict(percept), Percept)
    except msgspec.ValidationError as error:
        raise AtronError(f"no robot can sense this: {error}") from None
