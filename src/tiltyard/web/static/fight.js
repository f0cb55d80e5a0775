// The fight page: takes the server's pushes, and keeps the dialogs up to date.

import "./calls.js";
import * as choosing from "./choosing.js";
import { connect } from "./connection.js";
import * as dialogs from "./dialogs.js";
import { byId } from "./dom.js";
import { fit } from "./fitting.js";
import { morph } from "./morph.js";
import { Panning } from "./pan.js";
import { reload } from "./request.js";

const MOST_ANNOUNCEMENTS = 8;
const SEAM = "<!---->";

const { table, fight } = byId("fight").dataset;
const panning = new Panning(byId("board"));
const log = byId("log");
const title = document.title;
const pieces = {};
let freshFrom = Infinity;

const placeOf = (line) => Number(line.id.split("-")[1]);
const logLength = () => (log.lastElementChild ? placeOf(log.lastElementChild) + 1 : 0);
const question = () => byId("question").textContent.trim();
const scrollLog = () => (log.scrollTop = log.scrollHeight);

function announce(sentences) {
  const region = byId("announcements");
  region.append(Object.assign(document.createElement("p"), { textContent: sentences.join("\n") }));
  if (region.children.length > MOST_ANNOUNCEMENTS) region.firstChild.remove();
}

/** A finger is left to choose, since the keys on its screen would cover the board. */
function offerDiceField() {
  const elsewhere = document.activeElement.closest("input, select, textarea, dialog, #rolling");
  if (!elsewhere && matchMedia("(pointer: fine)").matches) byId("faces")?.focus();
}

function update({ moment, html }) {
  const [heard, asked] = [logLength(), question()];
  const following = log.scrollHeight - log.scrollTop - log.clientHeight < 60;
  const focused = document.activeElement;
  document.body.dataset.moment = moment;
  for (const [name, sent] of Object.entries(html)) {
    // A number stands for the piece that had that place in the last push of this fragment.
    pieces[name] = sent.map((piece) => (typeof piece === "number" ? pieces[name][piece] : piece));
    morph(byId(name), pieces[name].join(SEAM));
  }
  fit();
  if (html.board) panning.redrawn();
  choosing.redrawn();
  // A push that adds nothing to the log, as when a bot seals a plan, must not cut an animation short.
  if (logLength() !== heard) freshFrom = heard;
  for (const element of document.querySelectorAll("[data-fresh]")) {
    if (Number(element.dataset.fresh) >= freshFrom) element.classList.add("fresh");
  }
  if (following) scrollLog();
  document.title = document.querySelector("#menu, #rolling") ? `Your turn · ${title}` : title;
  if (document.activeElement !== focused || !focused.checkVisibility()) {
    (document.querySelector("dialog[open]") ?? byId("turn")).focus({ preventScroll: true });
  }
  if (question() !== asked) offerDiceField();
  const news = [...log.children].filter((line) => placeOf(line) >= heard).map((line) => line.dataset.said);
  if (news.length || question() !== asked) announce([...news, question()]);
  dialogs.refill();
}

function showStatus(trouble) {
  if (byId("connection").textContent !== trouble) byId("connection").textContent = trouble;
  byId("fight").toggleAttribute("data-connected", !trouble);
}

function receive(push) {
  update(push);
  // The next fight may be of another system, with other rules and another stylesheet.
  if (byId("question").dataset.fight !== fight) {
    disconnect();
    reload();
  }
}

document.addEventListener("click", async ({ target }) => {
  const copier = target.closest("[data-copy]");
  if (copier) {
    const field = byId(copier.dataset.copy);
    field.select();
    // There is no clipboard API over plain HTTP, as on a home network, nor in another site's frame.
    if (!document.execCommand("copy")) await navigator.clipboard.writeText(field.value);
    copier.textContent = "Copied";
  }
  const slow = target.closest("a[data-slow]");
  if (slow) slow.lastChild.textContent = slow.dataset.slow;
});

// A control that was refused goes back to what the server holds, and dice once given are cleared.
document.addEventListener("answered", ({ target, detail }) => {
  if ((detail ? "clears" : "atOnce") in target.dataset) target.reset();
  // Refused dice stay, to be mended or typed over.
  if (target.contains(byId("faces"))) {
    byId("faces").focus();
    byId("faces").select();
  }
});

document.body.dataset.moment = byId("fight").dataset.moment;
choosing.redrawn();
new ResizeObserver(scrollLog).observe(log);
offerDiceField();
const disconnect = connect(table, "html", receive, showStatus);
if (location.hash) {
  dialogs.open(location.hash.slice(1));
  history.replaceState(null, "", location.pathname);
}
