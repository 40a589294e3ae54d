// Asking the page's own server, with the token. A page only ever asks, so one that stalls costs nothing.

import { say } from "./language.js";

/** The data inside a page that was written as one file, or null if a server serves the page. */
export const stored = JSON.parse(document.getElementById("stored")?.textContent ?? "null");

/** The server's own words on why it will not do something. */
export class Refusal extends Error {
  /** The message in the page's language, as far as it is translated. */
  get text() {
    return this.message.split("\n").map((line) => say(line)).join(" ");
  }
}

function keepToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return;
  sessionStorage.setItem("token", token);
  history.replaceState(null, "", location.pathname + location.search); // A projector must not show it.
}
keepToken();
addEventListener("hashchange", keepToken);

async function request(address, options, patience) {
  const answer = await fetch(address, {
    ...options,
    headers: { "Content-Type": "application/json", "X-Atron-Token": sessionStorage.getItem("token") ?? "" },
    signal: AbortSignal.timeout(patience),
  });
  const token = answer.headers.get("X-Atron-Token");
  if (token) sessionStorage.setItem("token", token);
  if (!answer.ok) throw new Refusal(await answer.text());
  return answer;
}

const PATIENCE = 8000; // milliseconds

/** The answer to a GET, as a `Response`. It throws a `Refusal`, or another error if the server is gone. */
export const download = (path, query = {}) => request(`${path}?${new URLSearchParams(query)}`, {}, PATIENCE);

export const get = async (path, query) => (await download(path, query)).json();

export const post = async (path, body, patience = PATIENCE) =>
  (await request(path, { method: "POST", body: body instanceof Blob ? body : JSON.stringify(body) }, patience)).json();
