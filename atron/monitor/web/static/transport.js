// The bar under the field, and the state of affairs in the page's head.

import { byId, element, write } from "./shared/dom.js";
import { number, say } from "./shared/language.js";
import { stored } from "./shared/server.js";

const RATES = [1, 5, 10, 20, 50, 200, 1000];
const FULL = "full"; // a world's own top speed; a log is then played in half a minute
const TOAST = 7000; // milliseconds

export function wireTransport(playback) {
  const [play, scrubber, speed] = ["play", "scrubber", "speed"].map(byId);
  const toggle = () => {
    if (playback.steering) playback.steer({ do: playback.moving ? "pause" : "resume" });
    else playback.play(!playback.moving);
  };
  const step = (ticks) => {
    if (playback.steering && ticks > 0) return playback.steer({ do: "step" });
    playback.playing = false;
    const { cursor, tick, status: { next = 0 } } = playback;
    const from = next > tick + 1 ? tick : Math.floor(cursor ?? tick); // across a hole
    return playback.seek(ticks > 0 ? Math.max(from + 1, next) : from - 1);
  };
  play.onclick = toggle;
  byId("back").onclick = () => step(-1);
  byId("step").onclick = () => step(1);
  byId("now").onclick = () => playback.seek(null);
  scrubber.oninput = () => playback.seek(scrubber.valueAsNumber);
  speed.onchange = () => {
    const rate = speed.value === FULL ? null : Number(speed.value);
    if (playback.steering) playback.steer({ do: "rate", rate });
    else playback.speed = rate ?? Math.max(2 * RATES.at(-1), playback.status.last / 30);
  };

  let offered = null;
  function showSpeed() {
    const own = playback.speed > RATES.at(-1) ? null : playback.speed;
    const rate = playback.steering ? playback.status.pace?.rate : own;
    const state = `${rate} ${say("full speed")}`;
    if (state === offered || rate === undefined) return;
    offered = state;
    const rates = [...new Set([...RATES, rate ?? RATES[0]])].sort((a, b) => a - b);
    speed.replaceChildren(
      ...rates.map((value) => element("option", { value }, say("{0} ticks/s", number(value)))),
      element("option", { value: FULL }, say("full speed")),
    );
    speed.value = rate ?? FULL;
  }

  playback.addEventListener("status", () => {
    const { status, leader: { scene }, cursor, moving } = playback;
    if (scrubber.max !== `${status.last}`) scrubber.max = status.last;
    scrubber.value = cursor ?? status.last;
    play.classList.toggle("moving", moving);
    play.title = play.ariaLabel = say(moving ? "Pause" : "Play");
    byId("now").hidden = Boolean(stored);
    byId("now").disabled = cursor === null;
    showSpeed();
    showState(playback);
    const frame = scene.frames.at(-1);
    write(byId("tick"), number(scene.newest));
    if (frame) write(byId("sky"), `${say(frame.night ? "night" : "day")} · ${say(frame.weather)}`);
  });

  let fading;
  playback.addEventListener("refused", ({ detail }) => {
    write(byId("toast"), detail ?? say("The world is gone. Reconnecting…"));
    clearTimeout(fading);
    fading = setTimeout(() => write(byId("toast"), ""), TOAST);
  });
  return { toggle, step };
}

function showState({ status, fault, steering, moving, runs }) {
  const trouble = runs.flatMap((run) => [run.status.fault, run.timeline?.fault]).find(Boolean);
  const gap = runs.find((run) => run.status.gap)?.status.gap;
  let [state, notice] = [steering ? (moving ? "live" : "paused") : "replay", trouble ?? ""];
  if (gap) notice = say("Ticks {0} to {1} are missing from the log.", ...gap.map((tick) => number(tick)));
  if (stored) state = "report";
  else if (fault && fault !== "server") [state, notice] = ["gone", fault];
  else if (fault && status.world === "none") [state, notice] = ["gone", say("The server is gone. Reconnecting…")];
  else if (!fault && status.setup === null) [state, notice] = ["waiting", say(status.last ? "Opening the log…" : "Waiting for the world…")];
  else if (fault || status.world === "gone") [state, notice] = ["gone", say("The world is gone. Reconnecting…")];
  if (document.body.dataset.state !== state) document.body.dataset.state = state;
  write(byId("state"), say(state));
  write(byId("notice"), notice);
}
