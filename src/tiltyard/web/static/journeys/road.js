// The road: it works out the odds, and follows the table as the party moves on.

import { call } from "../calls.js";
import { connect } from "../connection.js";
import { byId } from "../dom.js";
import { go, reload } from "../request.js";
import { skipNextStory } from "./story.js";

let leaving = false;

document.addEventListener("answered", ({ target, detail }) => {
  const { leads, after = "" } = target.dataset;
  if (!detail || leads === undefined) return;
  leaving = true;
  if (leads === "on") skipNextStory(detail.table);
  go(`/t/${detail.table}${after}`);
});
addEventListener("pageshow", () => (leaving = false));

const { table, seen } = byId("road").dataset;
if (table) {
  const [fightThen, overThen] = JSON.parse(seen);
  const follow = ({ table: { fight, over, journey } }) => {
    if (leaving || document.querySelector("[data-leads][aria-busy=true]")) return;
    const now = JSON.stringify([fight, over, journey?.story ?? null]);
    if (now === JSON.stringify(JSON.parse(seen))) return;
    leaving = true;
    const begins = fight && !over && (fight !== fightThen || overThen);
    if (begins || !journey) go(`/t/${table}`);
    else reload();
  };
  connect(table, "table", follow, (trouble) => (byId("connection").textContent = trouble));
}

const panel = byId("odds");
if (panel) {
  const [figure, ask, basis] = ["b", "button", ".hint"].map((part) => panel.querySelector(part));
  const showOdds = async (quick) => {
    ask.hidden = true;
    basis.textContent = "Weighing the road ahead…";
    const odds = await call("GET", `${panel.dataset.address}?quick=${quick}`);
    ask.hidden = Boolean(odds);
    // A published page has no time to play the road many times over.
    if ("exactOnly" in panel.dataset) panel.hidden = !odds;
    figure.textContent = odds?.figure ?? "";
    basis.textContent = odds?.basis ?? "";
  };
  ask.addEventListener("click", () => showOdds(false));
  if ("unasked" in panel.dataset) showOdds(true);
}
