"""A monitor gets each tick once, or a gap where the world no longer remembers."""

import contextlib

import pytest

from atron.core_world.scenario import WorldScenario
from atron.core_world.server import feed as feeding
from atron.core_world.server.checkpoints import Checkpoint, Checkpoints
from atron.core_world.server.journal import Journal
from atron.core_world.world import World
from atron.monitor.narration import Narrator
from atron.monitor.subscriber import Subscriber
from atron.protocol.codec import encode
from atron.protocol.controls import read_bulletin

STATE = {"v": 1, "run": "ab", "tick": 0, "paused": False, "rate": None, "finished": False}


class Wire(list):
    send = list.append


@pytest.mark.parametrize(
    ("own_log", "has", "lost"), [(0, 0, 0), (420, 420, 0), (420, 0, 300), (10**6, 0, 600)]
)
async def test_the_own_log_can_fetch_all_and_another_as_far_as_promised(
    tmp_path, monkeypatch, own_log, has, lost
):
    for name, size in ("MEMORY_BYTES", 9000), ("BATCH_BYTES", 3000), ("PROMISED_TICKS", 150):
        monkeypatch.setattr(feeding, name, size)
    Checkpoints(tmp_path).write(0, Checkpoint(state=World(WorldScenario(), 0).save()))
    wire, made = Wire(), []
    feed = feeding.Feed(wire, lambda **fields: encode(STATE | fields), tmp_path, 0)
    with contextlib.closing(Journal(tmp_path)) as journal:
        for tick in range(1000):
            if tick % 100 == 0:
                journal.checkpoint(feed.last_line, min(own_log, feed.promised_from))
            journal.step()
            feed.add(journal.world.record())
            feed.publish_if_due(0)
            made.append(feed.last_line)
    feed.publish()

    async def fetch(do, tick):
        return read_bulletin(feed.fetch(tick))

    subscriber, missed, got = Subscriber(invitation=None), [], b""
    subscriber.ask, subscriber.tick = fetch, has
    async for news in subscriber._catch_up(read_bulletin(wire[-1]), "ab"):
        missed += news.lost
        got += news.records
    assert missed == [*range(1, lost + 1)]
    assert got == b"".join(made[has + lost :])
    assert [await subscriber.line(tick) for tick in (777, 1000)] == [made[776], made[999]]


def test_events_are_told_readably_and_names_stay_text():
    said = {"event": "said", "robot": "r1", "word": 19, "saw": ["li\x1b[2Jon"], "heard": ["r2"]}
    record = {"kind": "tick", "tick": 7, "weather": "storm", "night": True, "events": [said]}
    assert [line.strip() for line in Narrator().tell(record)] == [
        "7  it is night; weather: storm",
        "7  r1 says pabubupapa, seeing li?[2Jon; heard by r2",
    ]
