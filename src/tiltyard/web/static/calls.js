// Calls to the JSON API, declared in markup.
//
// A button or form with data-call="METHOD ADDRESS" sends data-body, together with the form's fields.
// data-confirm asks first, and data-then says where to go afterwards. With data-text, the fields
// fill the blanks of one line of text instead, each written as {{name}}.

import { go, reload, request } from "./request.js";
import { shieldAfter } from "./taps.js";

export const UNREACHABLE = "The server cannot be reached. Try again in a moment.";
const PATIENCE = 4000;
// A browser keeps six connections to a server, and all of them may have died in silence.
const MOST_TRIES = 7;

async function exchange(method, address, body, tries = MOST_TRIES) {
  // The server acts on a prompt or a moment only once, so such a call, like a PUT, is safe to send again.
  const repeatable = Boolean(method === "PUT" || body?.prompt || body?.moment);
  try {
    const reply = await request(address, {
      method,
      // Only an answer heeds this. What it changed comes by the socket.
      headers: { "Content-Type": "application/json", Prefer: "return=minimal" },
      body: JSON.stringify(body),
      signal: repeatable ? AbortSignal.timeout(PATIENCE) : undefined,
    });
    return [reply, reply.status === 204 ? {} : await reply.json()];
  } catch (error) {
    if (error.name !== "TimeoutError" || tries === 1) throw error;
    return exchange(method, address, body, tries - 1);
  }
}

document.addEventListener("connected", () => {
  for (const alert of document.querySelectorAll("[role=alert]")) {
    if (alert.textContent === UNREACHABLE) alert.textContent = "";
  }
});

/** Where to say that something failed: in the element's dialog if that has a place, or on the page. */
export const alertFor = (element) =>
  element.closest("dialog")?.querySelector("[role=alert]") ?? document.querySelector("main [role=alert]");

export async function call(method, address, body, from = document.body) {
  const alert = alertFor(from);
  alert.textContent = "";
  let reply, answer;
  try {
    [reply, answer] = await exchange(method, address, body);
  } catch {
    alert.textContent = UNREACHABLE;
    return null;
  }
  if (reply.ok) return answer;
  // A stale answer is a double click, or was overtaken: the next push shows what happened.
  if (answer.code !== "stale") {
    alert.textContent = answer.error;
    alert.scrollIntoView({ block: "nearest" });
  }
  return null;
}

function fieldsOf(form) {
  const fields = {};
  for (const field of form.elements ?? []) {
    if (!field.name) continue;
    if (field.type === "checkbox") fields[field.name] = field.checked;
    else if ("json" in field.dataset) fields[field.name] = JSON.parse(field.value);
    else fields[field.name] = field.value;
  }
  // A field called "*" stands for several.
  const { "*": several, ...rest } = fields;
  return { ...rest, ...several };
}

function bodyOf(source) {
  const { body = "{}", text, prefix = "" } = source.dataset;
  const fields = fieldsOf(source);
  const given = text === undefined ? fields : { text: prefix + text.replace(/{{(\w+)}}/g, (_, name) => fields[name]) };
  const moment = "momentary" in source.dataset ? { moment: document.body.dataset.moment } : {};
  return { ...JSON.parse(body), ...given, ...moment };
}

async function send(source) {
  const { call: target, confirm: question, then } = source.dataset;
  if (source.ariaBusy === "true" || (question && !confirm(question))) return;
  const [method, address] = target.split(" ");
  source.ariaBusy = "true";
  const answer = await call(method, address, method === "DELETE" ? undefined : bodyOf(source), source);
  source.ariaBusy = null;
  if (answer && then === "table") go(`/t/${answer.table}`);
  if (answer && then === "reload") reload();
  source.dispatchEvent(new CustomEvent("answered", { bubbles: true, detail: answer }));
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (button?.closest("[data-call]")) shieldAfter(event);
  if (button?.dataset.call) send(button);
});
document.addEventListener("submit", (event) => {
  if (!event.target.dataset.call) return;
  event.preventDefault();
  send(event.target);
});
document.addEventListener("change", (event) => {
  const form = event.target.closest("form[data-at-once]");
  if (form) send(form);
});
