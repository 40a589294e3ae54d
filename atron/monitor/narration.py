"""The log's records as lines for people."""

from collections.abc import Iterator
from typing import Any

from atron.base.plain_text import masked
from atron.monitor.log.lines import Record
from atron.monitor.measures.lexicon import syllables


class Narrator:
    def __init__(self) -> None:
        self._sky: tuple[str, bool] | None = None

    def tell(self, record: Record) -> Iterator[str]:
        if record["kind"] == "gap":
            yield f"{record['to']:>8}  ticks {record['from']} to {record['to']} were missed"
            return
        sentences = [_sentence(event) for event in record["events"]]
        if self._sky != (sky := (record["weather"], record["night"])):
            self._sky = sky
            sentences.insert(0, f"it is {'night' if sky[1] else 'day'}; weather: {sky[0]}")
        for sentence in sentences:
            yield f"{record['tick']:>8}  {masked(sentence)}"


def _sentence(event: dict[str, Any]) -> str:
    robot = event.get("robot")
    match event["event"]:
        case "said":
            saw = f", seeing {', '.join(event['saw'])}" if event["saw"] else ""
            as_other = {r: f"{r} as {syllables(w)}" for r, w in event.get("misheard", {}).items()}
            hearers = ", ".join(as_other.get(name, name) for name in event.get("heard", ()))
            heard = f"; heard by {hearers}" if hearers else ""
            return f"{robot} says {syllables(event['word'])}{saw}{heard}"
        case "hurt":
            return f"{robot} is hurt by {event['thing']}"
        case "gathered":
            return f"{robot} gathers {event['thing']}"
        case "gave":
            return f"{robot} leaves half its load in {event['village']}"
        case "changed" if event.get("change") == "note":
            return f"the operator asks to {event.get('did')} {robot or ''}".rstrip()
        case "changed":
            details = (f"{k} {v}" for k, v in event.items() if k not in ("event", "scenario"))
            return f"the world is changed: {', '.join(details)}"
        case "absent" | "removed" as state:
            return f"{robot} is {state}"
        case other:
            return f"{robot} has {other}"
