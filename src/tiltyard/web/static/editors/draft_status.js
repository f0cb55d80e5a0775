// What the server makes of a draft encounter: its faults, its warnings and its odds.

import { button, byId, fill, make } from "../dom.js";
import { api, debounced, say } from "./common.js";
import { followOdds, showNoOdds, showWaiting } from "./odds.js";
import { followPace } from "./pace.js";
import { untilAnswered } from "./retry.js";

/** Returns the function to call whenever the `draft` has changed. */
export function draftStatus(form, draft, list, battlefield) {
  const { system } = form.blueprint;
  const rules = draft.key("rules", () => ({}));

  function warning({ text, remedy, rules: cure }) {
    const apply = () => {
      rules.set({ ...rules.value, ...cure });
      form.redraw("play");
      const { properties } = form.blueprint.encounter.properties.rules;
      const shown = (value) => ({ true: "on", false: "off" })[value] ?? value;
      const changes = Object.keys(properties).filter((key) => key in cure).map((key) => `“${properties[key].title}” is now ${shown(cure[key])}`);
      say(`House rules: ${changes.join(", ")}.`);
    };
    return make("div", { class: "notice warning" }, make("p", {}, text), remedy && button(remedy, apply));
  }

  const showSummary = (text) => (byId("summary-bar").textContent = text);

  async function check(signal) {
    const lean = battlefield?.withoutPicture() ?? draft.value;
    const onContact = (isBack) => {
      showWaiting(isBack ? undefined : "Reconnecting");
      showSummary(isBack ? "Working out the odds" : "Reconnecting");
    };
    const ask = (route, seconds) => untilAnswered((inner) => api("POST", `/systems/${system}/drafts/${route}`, lean, inner), signal, { seconds, onContact });
    const { faults, warnings, sheets } = await ask("check");
    list.showSheets(sheets);
    const isEmpty = !draft.key("combatants").items.length;
    form.show(isEmpty ? [] : faults);
    fill(byId("faults"), form.summary());
    if (byId("warnings").dataset.shown !== JSON.stringify(warnings)) fill(byId("warnings"), warnings.map(warning));
    byId("warnings").dataset.shown = JSON.stringify(warnings);
    const caution = warnings.length ? ` · ${warnings.find((one) => one.remedy)?.remedy.concat("?") ?? "See the warning"}` : "";
    showSummary(isEmpty ? "Nobody fights yet" : faults.length ? `${faults.length} to mend` : `Working out the odds${caution}`);
    if (faults.length) return showNoOdds(isEmpty ? "The odds appear once you add somebody to each side, under “Who fights”." : "There are no odds until this is mended.");
    showWaiting();
    await followOdds(ask, (line) => showSummary(line + caution));
  }

  const checkSoon = debounced((signal) => check(signal).catch((error) => {
    if (signal.aborted) return;
    showNoOdds(`The odds could not be worked out. ${error.message}`, again);
    showSummary("No odds");
  }));

  function again() {
    showWaiting();
    checkSoon();
  }

  followPace(again);
  return again;
}
