// What the page does: each action is one request to the server, taken in the order of the clicks.

import { JAPANESE } from "./japanese.js";
import { sampleFiles } from "./samples.js";
import { byId } from "./shared/dom.js";
import { addJapanese, say, wireLanguage } from "./shared/language.js";
import { get, post, Refusal } from "./shared/server.js";
import { shelve, showLeaks, showMessage, showPicture, showState } from "./view.js";

const LARGEST_UPLOAD_MIB = 256;
const PATIENCE = 120_000; // milliseconds; a large picture takes long to decode

let picture = null;
let leaking = false;
let state = null;
let turn = Promise.resolve();

function inTurn(action) {
  turn = turn.then(action).catch((error) => showMessage(error.message));
}

function act(action) {
  showMessage("");
  inTurn(action);
}

async function ask(path, body) {
  try {
    return await (body === undefined ? get(path) : post(path, body, PATIENCE));
  } catch (error) {
    throw new Error(error instanceof Refusal ? error.text : say("Atra does not answer. Is `atron atra` still running?"));
  }
}

async function askState(path, body) {
  state = await ask(path, body);
  showState(state);
}

const showing = (more) => ({ pattern: picture.pattern, name: picture.name, ...more });

async function see(file) {
  document.body.classList.add("looking");
  try {
    if (file.size > LARGEST_UPLOAD_MIB * 2 ** 20) {
      throw new Error(say("this is larger than the limit of {0} MiB.", LARGEST_UPLOAD_MIB));
    }
    const seen = { name: file.name, ...(await ask("see", file)) };
    shelve(seen, () => act(() => select(seen)));
    return seen;
  } catch (error) {
    throw new Error(`“${file.name}”: ${error.message}`);
  } finally {
    document.body.classList.remove("looking");
  }
}

function select(next) {
  picture = next;
  showPicture(picture);
  clearLeaks();
}

function take(files) {
  showMessage("");
  for (const file of files) inTurn(async () => select(await see(file)));
}

function clearLeaks() {
  leaking = false;
  showLeaks(null);
}

async function leak() {
  showLeaks(await ask("leak", showing()));
  leaking = true;
}

function rename(name) {
  act(async () => {
    picture.name = picture.button.title = name;
    if (leaking) await leak();
  });
}

byId("say").onsubmit = (event) => {
  event.preventDefault();
  const word = byId("word").value;
  act(async () => {
    await askState("hear", showing({ word }));
    if (leaking) await leak();
  });
};
byId("leak").onclick = () => act(leak);
byId("name").oninput = (event) => rename(event.target.value);
byId("rename").onclick = () => {
  const ending = byId("name").value.match(/\.\w+$/)?.[0] ?? "";
  byId("name").value = `IMG_${Math.floor(1000 + 9000 * Math.random())}${ending}`;
  rename(byId("name").value);
};
byId("reset").onclick = () => {
  if (state?.file && !confirm(say("Forget everything in {0}?", state.file))) return;
  act(async () => {
    await askState("reset", {});
    clearLeaks();
  });
};

byId("file").onchange = (event) => {
  take([...event.target.files]);
  event.target.value = "";
};
document.onpaste = (event) => take([...event.clipboardData.files]);
document.ondragover = (event) => {
  event.preventDefault();
  document.body.classList.add("dragging");
};
document.ondragleave = () => document.body.classList.remove("dragging");
document.ondrop = (event) => {
  event.preventDefault();
  document.body.classList.remove("dragging");
  take([...event.dataTransfer.files]);
};

addJapanese(JAPANESE);
wireLanguage(() => act(async () => {
  await askState("state");
  await (leaking ? leak() : clearLeaks());
}));
select(null);
inTurn(async () => {
  await askState("state");
  for (const file of await sampleFiles()) await see(file);
});
