// The odds of a draft: a quick answer first, and a better one if the quick one is an estimate.

import { button, byId, fill, make } from "../dom.js";
import { counted } from "./common.js";
import { pace } from "./pace.js";
import { sideLabel } from "./sides.js";

const SETTLING_MILLISECONDS = 250;
/** How long each effort may stay silent before it is asked for again. */
const SECONDS = { quick: 10, thorough: 30 };
const FEWEST_FIGHTS_TO_SHOW = 20;

const isKnown = (odds) => odds.shown[0].text !== "unknown";

export function showWaiting(words = "Reckoning") {
  if (!byId("odds").querySelector(".odds-bar")) fill(byId("odds"), make("p", { class: "hint" }, "Working them out."));
  byId("odds").classList.add("stale");
  fill(byId("method"), make("span", { class: "badge working" }, words));
}

/** Says why there are no odds, with a button if there is a way to `retry`. */
export function showNoOdds(why, retry) {
  fill(byId("odds"), make("p", { class: "faint" }, why), retry && button("Try again", retry));
  byId("odds").classList.remove("stale");
  fill(byId("method"));
}

/** `ask(route, seconds)` sends the draft. `onOdds` is given a line that sums up each answer. */
export async function followOdds(ask, onOdds) {
  await new Promise((resolve) => setTimeout(resolve, SETTLING_MILLISECONDS));
  for (const [effort, seconds] of Object.entries(SECONDS)) {
    const odds = await ask(`odds?${new URLSearchParams({ effort, pace: `${pace.roll},${pace.decision}` })}`, seconds);
    const exact = odds.method === "exact";
    if (effort === "quick" && odds.fights < FEWEST_FIGHTS_TO_SHOW) continue;
    show(odds, exact, !exact && effort === "quick");
    const [{ side, text }] = odds.shown;
    onOdds(isKnown(odds) ? `${sideLabel(side)} ${exact ? "" : "about "}${text}` : "The odds are unknown");
    if (exact) return;
  }
}

/** Who falls, and what they have left. It stays open from one answer to the next. */
function costs([headings, ...rows]) {
  const cell = (tag, text, place) => make(tag, place ? { class: "number" } : {}, text);
  const table = make(
    "table",
    {},
    make("thead", {}, make("tr", {}, headings.map((text, place) => cell("th", text, place)))),
    make("tbody", {}, rows.map((row) => make("tr", {}, row.map((text, place) => cell(place ? "td" : "th", text, place))))),
  );
  const scroller = make("div", { class: "scroll", tabindex: "0", role: "region", "aria-label": "What it costs" }, table);
  const details = make("details", { class: "costs" }, make("summary", {}, "What it costs each of them"), scroller);
  return Object.assign(details, { open: Boolean(byId("odds").querySelector(".costs")?.open) });
}

function show(odds, exact, refining) {
  const rows = odds.shown
    .map((row, index) => ({ ...row, label: row.side === null ? "Nobody wins" : sideLabel(row.side), look: row.side === null ? "nobody" : `side-${index % 6}` }))
    .filter((row) => row.side !== null || row.chance > 1e-9);
  if (odds.cut_off) rows.push({ label: "Cut off", look: "nobody", chance: odds.cut_off, text: `${Math.round(100 * odds.cut_off) || "<1"}%` });
  const share = (row) => make("span", { class: row.look, style: `flex-grow: ${row.chance}` });
  const line = (row) => make("li", { class: row.look }, make("span", {}, row.label), make("b", {}, row.text));
  const basis = exact
    ? "Solved, with best play on both sides."
    : `Within ${counted(Math.ceil(100 * odds.error), "point")}, 95 times in 100: from ${counted(odds.fights, "fight")} between bots.`;
  const length = odds.rounds ? ` It lasts ${counted(Number(odds.rounds.toFixed(1)), "round")} on average.` : "";
  fill(
    byId("odds"),
    make("div", { class: "odds-bar", "aria-hidden": "true" }, rows.filter((row) => row.chance > 0).map(share)),
    make("ul", { class: "plain chances" }, rows.map(line)),
    odds.prospect && make("p", { class: "prospect" }, odds.prospect),
    odds.cost_rows.length > 1 && costs(odds.cost_rows),
    isKnown(odds) && make("p", { class: "hint" }, `${basis}${length} ${odds.time_at_the_table}`),
    odds.cut_off_note && make("p", { class: "hint" }, odds.cut_off_note),
  );
  byId("odds").classList.remove("stale");
  const badge = exact ? "badge good" : `badge warning${refining ? " working" : ""}`;
  fill(byId("method"), make("span", { class: badge }, exact ? "Exact" : refining ? "First estimate" : "Estimate"));
}
