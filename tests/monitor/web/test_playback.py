"""The page's clock, against a made-up world and in made-up time."""

import pytest

from atron.monitor.web.live import LivePage

# The page is held up for a second at its fifth question. Gives how each answer was shown.
FOLLOW = """async (rate) => {
  const [{ Playback }, { Run }] = [await import("./playback.js"), await import("./run.js")];
  let [now, asked] = [1000, 0];
  const scene = async ({ after }) => {
    now += ++asked === 5 ? 1000 : 20;
    const last = Math.floor((now * rate) / 1000);
    const ticks = Array.from({ length: Math.min(36, last - after) }, (_, back) => last - back);
    return { world: "there", last, setup: 0, frames: ticks.reverse().map((tick) => ({ tick })) };
  };
  const run = new Run({ scene, setup: async () => ({ tick: 0 }), timeline: async () => ({}) });
  const shown = [];
  run.addEventListener("frames", ({ detail }) => shown.push(detail.follows ? "glided" : "jumped"));
  performance.now = () => now;
  window.requestAnimationFrame = (draw) => draw();
  await new Promise((done) => {
    window.setTimeout = (wake, rest) => ((now += rest) < 6000 ? wake() : done());
    new Playback([run]).run();
  });
  return shown;
}"""


@pytest.fixture
def follow(page, tmp_path):
    with LivePage(tmp_path).server as server:
        page.goto(f"{server.url}page.css")  # of the page's origin, and with no script
        yield lambda rate: page.evaluate(FOLLOW, rate)


def test_it_glides_again_after_a_hiccup(follow):
    shown = follow(200)
    assert shown[4] == "jumped"
    assert set(shown[5:]) == {"glided"}


def test_it_asks_a_racing_world_twice_a_second(follow):
    assert follow(5000) == ["jumped"] * 8
