// What only the page of a local run can do: open a mind, kill, respawn and add a robot, and fork.

import { byId, element, write } from "./shared/dom.js";
import { language, number, say } from "./shared/language.js";
import { icon, robotLook } from "./shared/looks.js";
import { Refusal } from "./shared/server.js";
import { showBeside } from "./source.js";
import { offerChannels, offerMishearing } from "./tools.js";

const BRANCH_TICKS = 5000; // by which a branch runs ahead of a live trunk, unless told otherwise

/** Open a dialog with a form. It stays open, and says why, if `submit(fields)` fails. */
function ask(id, prepare, submit) {
  const [dialog, form] = [byId(id), byId(id).querySelector("form")];
  const [complaint, button] = [form.querySelector("[role=alert]"), form.querySelector(".main")];
  form.reset();
  write(complaint, "");
  prepare(form.elements);
  form.querySelector("[type=button]").onclick = () => dialog.close();
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy === "true") return;
    form.ariaBusy = button.ariaDisabled = true;
    write(complaint, "");
    try {
      await submit(form.elements);
      dialog.close();
    } catch (error) {
      write(complaint, error instanceof Refusal ? error.text : say("The server is gone. Reconnecting…"));
    }
    form.ariaBusy = button.ariaDisabled = false;
  };
  dialog.showModal();
}

export function wireCommands(playback) {
  const [run] = playback.runs;
  playback.addEventListener("status", () => {
    byId("add").hidden = !run.offers("add") || !playback.canIntervene;
    byId("fork").hidden = !run.offers("fork");
  });

  const proposeName = ({ robot }) => {
    const numbers = Object.keys(run.scene.frame?.robots ?? {}).map((name) => Number(/^r(\d{1,9})$/.exec(name)?.[1] ?? 0));
    robot.value = `r${Math.max(0, ...numbers) + 1}`;
  };
  byId("add").onclick = () => ask("adding", proposeName, ({ robot }) => run.source.command({ do: "add", robot: robot.value }));

  const proposeFork = (ticks, { tick, until, channel, mishearing }) => {
    tick.replaceChildren(...ticks.toReversed().map((value) => element("option", { value }, number(value))));
    const { last } = run.status;
    until.value = run.status.world === "none" && ticks.at(-1) < last ? last : 1000 * Math.ceil(last / 1000) + BRANCH_TICKS;
    for (const [select, offer] of [[channel, offerChannels], [mishearing, offerMishearing]]) {
      offer(select);
      select.prepend(element("option", { value: "" }, say("unchanged")));
      select.value = "";
    }
  };
  const fork = async ({ tick, until, channel, mishearing, others }) => {
    const settings = [
      channel.value && `channel=${channel.value}`,
      mishearing.value && `body.mishearing=${mishearing.value}`,
      ...others.value.split("\n").map((line) => line.trim()),
    ].filter(Boolean);
    const made = await run.source.command({ do: "fork", tick: Number(tick.value), until: until.valueAsNumber, settings });
    showBeside(made.run, playback.steering ? null : Number(tick.value));
  };
  byId("fork").onclick = async () => {
    try {
      const { ticks, next } = await run.source.milestones(run.scene.newest);
      if (!ticks.length) throw new Refusal(say("A run can be forked from tick {0} on.", number(next)));
      ask("forking", (fields) => proposeFork(ticks, fields), fork);
    } catch (error) {
      playback.complain(error);
    }
  };
}

/** The followed robot's name in a corner of the field, with what can be done to it. */
export class RobotCard {
  #named = null;

  constructor({ frame, field, run, playback }, close) {
    Object.assign(this, { field, run, playback, card: frame.querySelector(".robot-card") });
    this.buttons = Object.fromEntries([...this.card.querySelectorAll("button")].map((button) => [button.name, button]));
    const { mind, kill, respawn, release } = this.buttons;
    mind.onclick = () => this.openMind();
    kill.onclick = () => run.source.command({ do: "kill", robot: field.followed }).catch((error) => playback.complain(error));
    respawn.onclick = () => this.#respawn(field.followed);
    release.onclick = close;
    playback.addEventListener("status", () => this.show());
  }

  show() {
    const { run, playback, buttons, card } = this;
    const [robot, frame] = [this.field.followed, run.scene.frames.at(-1)];
    card.hidden = !robot || !frame || !Object.hasOwn(frame.robots, robot);
    if (card.hidden) return;
    const absent = frame.absent?.includes(robot) ?? false;
    if (this.#named !== `${absent} ${robot}`) card.querySelector("b").replaceChildren(icon(robotLook(robot, absent), 24), robot);
    this.#named = `${absent} ${robot}`;
    buttons.mind.hidden = !run.offers("mind");
    buttons.respawn.hidden = !run.offers("respawn") || !playback.canIntervene;
    if (absent && document.activeElement === buttons.kill) buttons.respawn.focus();
    buttons.kill.hidden = buttons.respawn.hidden || absent;
  }

  /** The tab opens at once, since a browser allows that only during the click. */
  async openMind() {
    const robot = this.field.followed;
    const tab = robot && this.run.offers("mind") && open("");
    if (!tab) return;
    const { backgroundColor, color, fontFamily } = getComputedStyle(document.body);
    Object.assign(tab.document.body.style, { backgroundColor, color, font: `1.3rem ${fontFamily}`, marginTop: "40vh", textAlign: "center" });
    tab.document.body.textContent = tab.document.title = say("Opening the mind of {0}…", robot);
    try {
      const address = new URL((await this.run.source.command({ do: "mind", robot })).address);
      address.searchParams.set("lang", language);
      tab.location.replace(address);
    } catch (error) {
      tab.close();
      this.playback.complain(error);
    }
  }

  #respawn(robot) {
    const { source } = this.run;
    const offerSelves = async ({ self }) => {
      write(byId("respawning").querySelector("h2"), say("Respawn {0}", robot));
      const latest = element("option", { value: "" }, say("its latest self"));
      self.replaceChildren(latest);
      const { ticks } = await source.command({ do: "earlier", robot }).catch((error) => this.playback.complain(error) ?? { ticks: [] });
      const earlier = ticks.toReversed().map((value) => element("option", { value }, say("its self of tick {0}", number(value))));
      if (latest.isConnected) self.append(...earlier);
    };
    ask("respawning", offerSelves, ({ self, drift }) =>
      source.command({ do: "respawn", robot, from_tick: self.value ? Number(self.value) : null, drift: drift.valueAsNumber }),
    );
  }
}
