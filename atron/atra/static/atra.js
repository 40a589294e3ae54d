// What the page does: each action is one request to the server, taken in the order of the clicks.

import { sampleFiles } from "./samples.js";
import { byId, shelve, showLeaks, showMessage, showPicture, showState } from "./view.js";

const LARGEST_UPLOAD_MIB = 256;

let picture = null;
let leaking = false;
let memoryFile = null;
let turn = Promise.resolve();

function inTurn(action) {
  turn = turn.then(action).catch((error) => showMessage(error.message));
}

function act(action) {
  showMessage("");
  inTurn(action);
}

async function ask(path, body) {
  const response = await fetch(path, body === undefined ? {} : { method: "POST", body }).catch(() => {
    throw new Error("Atra does not answer. Is `atron atra` still running?");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

const showing = (more) => JSON.stringify({ pattern: picture.pattern, name: picture.name, ...more });

async function see(file) {
  document.body.classList.add("looking");
  try {
    if (file.size > LARGEST_UPLOAD_MIB * 2 ** 20) {
      throw new Error(`this is larger than the limit of ${LARGEST_UPLOAD_MIB} MiB.`);
    }
    const seen = { name: file.name, ...(await ask("see", file)) };
    shelve(seen, () => act(() => hold(seen)));
    return seen;
  } catch (error) {
    throw new Error(`“${file.name}”: ${error.message}`);
  } finally {
    document.body.classList.remove("looking");
  }
}

function hold(next) {
  picture = next;
  showPicture(picture);
  hush();
}

function take(files) {
  showMessage("");
  for (const file of files) inTurn(async () => hold(await see(file)));
}

function hush() {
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
    showState(await ask("hear", showing({ word })));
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
  if (memoryFile && !confirm(`Forget everything in ${memoryFile}?`)) return;
  act(async () => {
    showState(await ask("reset", ""));
    hush();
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

hold(null);
inTurn(async () => {
  const state = await ask("state");
  memoryFile = state.file;
  showState(state);
  for (const file of await sampleFiles()) await see(file);
});
