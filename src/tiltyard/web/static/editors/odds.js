// The odds of a draft: a quick answer first, and a better one if the quick one is an estimate.

import { byId, fill, make } from "../dom.js";
import { api } from "./common.js";

const SETTLING_MILLISECONDS = 250;
const FEWEST_FIGHTS_WORTH_A_GLANCE = 20;

export function showWaiting() {
  byId("odds").classList.add("stale");
  fill(byId("method"), make("span", { class: "badge working" }, "Reckoning"));
}

export function showNoOdds() {
  fill(byId("odds"), make("p", { class: "faint" }, "There are no odds until this is mended."));
  byId("odds").classList.remove("stale");
  fill(byId("method"));
}

/** `onOdds` is given a line that sums up each answer. */
export async function followOdds(system, draft, signal, onOdds) {
  await new Promise((resolve) => setTimeout(resolve, SETTLING_MILLISECONDS));
  for (const effort of ["quick", "thorough"]) {
    const odds = await api("POST", `/systems/${system}/drafts/odds?effort=${effort}`, draft, signal);
    const exact = odds.method === "exact";
    if (effort === "quick" && odds.fights < FEWEST_FIGHTS_WORTH_A_GLANCE) continue;
    show(odds, exact, !exact && effort === "quick");
    onOdds(`${odds.shown[0].side} ${exact ? "" : "about "}${odds.shown[0].text}`);
    if (exact) return;
  }
}

function show(odds, exact, refining) {
  const rows = odds.shown
    .map((row, index) => ({ ...row, look: row.side === null ? "nobody" : `side-${index % 6}` }))
    .filter((row) => row.side !== null || row.chance > 1e-9);
  const share = (row) => make("span", { class: row.look, style: `flex-grow: ${row.chance}` });
  const line = (row) => make("li", { class: row.look }, make("span", {}, row.side ?? "Nobody wins"), make("b", {}, row.text));
  const fights = `${odds.fights?.toLocaleString("en")} fight${odds.fights === 1 ? "" : "s"}`;
  const basis = exact
    ? "Solved, with best play on both sides."
    : `Within ${Math.ceil(100 * odds.error)} points, 95 times in 100: from ${fights} between fast bots.`;
  const length = odds.rounds ? ` It lasts ${odds.rounds.toFixed(1)} rounds on average.` : "";
  fill(
    byId("odds"),
    make("div", { class: "scales", "aria-hidden": "true" }, rows.filter((row) => row.chance > 0).map(share)),
    make("ul", { class: "plain chances" }, rows.map(line)),
    make("p", { class: "hint" }, basis + length),
  );
  byId("odds").classList.remove("stale");
  const badge = exact ? "badge good" : `badge warning${refining ? " working" : ""}`;
  fill(byId("method"), make("span", { class: badge }, exact ? "Exact" : refining ? "First estimate" : "Estimate"));
}
