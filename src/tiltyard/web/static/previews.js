// What the action being considered would do. The server works it out only when it is asked.

import { all, byId, make, one } from "./dom.js";
import { request } from "./request.js";

// A pointer passes over many actions on its way to one.
const MILLISECONDS_OF_REST = 120;

let moment = null;
let known = new Map();
let timer = null;

/** Mark the board, and give the action's preview in words. One that has yet to come calls `onArrival`. */
export function preview(action, onArrival) {
  const { prompt, previews } = one("[data-prompt]")?.dataset ?? {};
  // Somebody who plays several combatants has their own sealed plans taken into account.
  const now = [prompt, ...all(".sealed").map((plan) => plan.textContent)].join();
  if (now !== moment) [moment, known] = [now, new Map()];
  clearTimeout(timer);
  if (prompt && action && !known.has(action)) {
    const address = `${previews}?${new URLSearchParams({ prompt, action })}`;
    timer = setTimeout(ask, MILLISECONDS_OF_REST, address, action, known, onArrival);
  }
  const { text = "", marks = {} } = known.get(action) ?? {};
  for (const mark of all(".mark.foreseen")) mark.remove();
  for (const [seat, words] of Object.entries(marks)) {
    const piece = byId(`piece-${seat}`);
    if (piece?.querySelector(".mark.considered:not(.bare)")) continue;
    piece?.append(make("span", { class: "mark glancing foreseen" }, make("b", {}, words)));
  }
  return text;
}

async function ask(address, action, answers, onArrival) {
  answers.set(action, null);
  try {
    answers.set(action, await (await request(address)).json());
    onArrival();
  } catch {
    answers.delete(action); // The page says elsewhere that the server cannot be reached.
  }
}
