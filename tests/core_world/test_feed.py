"""A monitor gets each tick once, or a gap where the world no longer remembers."""

import orjson
import pytest

from atron.core_world.server import feed as feeding
from atron.monitor.narration import Narrator
from atron.monitor.subscriber import Subscriber
from atron.protocol.codec import encode
from atron.protocol.controls import read_bulletin

STATE = {"v": 1, "run": "ab", "tick": 0, "paused": False, "rate": None, "finished": False}


class Wire(list):
    send = list.append


@pytest.mark.parametrize(("logged", "has_gap"), [(0, True), (883, False)])
async def test_what_was_missed_is_fetched_as_far_back_as_the_limit(monkeypatch, logged, has_gap):
    for name, size in ("REMEMBERED_BYTES", 4000), ("VOLUME_BYTES", 300):
        monkeypatch.setattr(feeding, name, size)
    wire = Wire()
    feed = feeding.Feed(wire, lambda **fields: encode(STATE | fields))
    for tick in range(1, 1001):
        feed.tell({"tick": tick})
    feed.publish()

    async def fetch(do, tick):
        return read_bulletin(feed.fetch(tick))

    subscriber, lost, got = Subscriber(invitation=None), [], []
    subscriber.ask, subscriber.tick = fetch, logged
    async for news in subscriber._catch_up(read_bulletin(wire[-1]), "ab"):
        lost += news.lost
        got += [orjson.loads(line)["tick"] for line in news.records.splitlines()]
    assert lost + got == [*range(logged + 1, 1001)]
    assert lost == [*range(1, feed.first)] * has_gap


def test_events_are_told_readably_and_names_stay_text():
    said = {"event": "said", "robot": "r1", "word": 19, "saw": ["li\x1b[2Jon"], "heard": ["r2"]}
    record = {"kind": "tick", "tick": 7, "weather": "storm", "night": True, "events": [said]}
    assert [line.strip() for line in Narrator().tell(record)] == [
        "7  it is night; weather: storm",
        "7  r1 says pabubupapa, seeing li?[2Jon; heard by r2",
    ]
