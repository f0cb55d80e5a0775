// The character editor. The host's characters are kept on the server, and a guest's in the browser.

import { byId, make } from "../dom.js";
import { Bench } from "./bench.js";
import { combatantFields, pointsSpent } from "./combatant.js";
import { api, deed, download, memory, upload } from "./common.js";
import { Gate } from "./gate.js";

const page = byId("editor").dataset;
const isGuest = JSON.parse(page.guest);
const address = (rest) => `/systems/${page.system}/${rest}${page.table ? `?table=${encodeURIComponent(page.table)}` : ""}`;
const blueprint = await api("GET", address("blueprint"));

const onServer = {
  list: async () => (await api("GET", address("characters"))).map(({ id, character }) => ({ id, value: character, own: true })),
  save: async (id, value) => (await api(id ? "PUT" : "POST", address(id ? `characters/${encodeURIComponent(id)}` : "characters"), value)).id,
  remove: (id) => api("DELETE", address(`characters/${encodeURIComponent(id)}`)),
};

const kept = memory(localStorage, `characters:${page.system}`);
const inBrowser = {
  list: () => kept.read() ?? [],
  save(id, value) {
    const items = this.list();
    const item = { id: id ?? String(Date.now()), value, own: true };
    kept.write(items.some((one) => one.id === id) ? items.map((one) => (one.id === id ? item : one)) : [...items, item]);
    return item.id;
  },
  remove(id) {
    kept.write(this.list().filter((one) => one.id !== id));
  },
};

// The point budget

const budget = memory(localStorage, `budget:${page.system}`);
const limit = () => budget.read() ?? { on: false, points: blueprint.budget };
const spent = () => pointsSpent(bench.form, blueprint.combatant, bench.slot);
const overspent = () => (limit().on ? Math.max(spent() - limit().points, 0) : 0);

function budgetMeter() {
  const change = () => {
    budget.write({ on: byId("budget-on").checked, points: Number(byId("budget").value) });
    showBudget();
  };
  const box = make("input", { type: "checkbox", id: "budget-on", checked: limit().on, onchange: change });
  return make(
    "div",
    { class: "row budget" },
    make("label", { class: "check" }, box, "Keep to a budget of"),
    make("input", { type: "number", id: "budget", min: 0, value: limit().points, oninput: change, "aria-label": "Points in the budget" }),
    make("progress", { class: "bar", id: "budget-bar", "aria-hidden": "true" }),
    make("b", { id: "spent", role: "status" }),
  );
}

function showBudget() {
  if (!byId("spent")) return;
  const { on, points } = limit();
  const left = overspent() ? `${overspent()} over` : `${points - spent()} left`;
  byId("spent").textContent = `${spent()} points${on ? `, ${left}` : ""}`;
  byId("spent").parentElement.classList.toggle("over", overspent() > 0);
  Object.assign(byId("budget-bar"), { hidden: !on, max: points || 1, value: spent() });
}

function mustBeWithinBudget() {
  if (overspent()) throw new Error(`That is ${overspent()} over the budget. Lower a stat, or raise the budget.`);
}

const store = isGuest ? inBrowser : onServer;
const bench = new Bench(blueprint, {
  list: () => store.list(),
  remove: (id) => store.remove(id),
  save(id, value) {
    mustBeWithinBudget();
    return store.save(id, value);
  },
  fresh: () => ({ ...JSON.parse(page.start), name: "Newcomer" }),
  preview: (value, signal) => api("POST", address("sheets"), value, signal),
  changed: () => queueMicrotask(showBudget),
  draw(form, slot) {
    queueMicrotask(showBudget);
    const adapt = (field) => !blueprint.placement.includes(field.key) && field;
    return combatantFields(form, blueprint.combatant, slot, adapt, budgetMeter());
  },
});

byId("download").addEventListener("click", deed(async () => {
  await bench.mustBeSound();
  await download(address("sheets/toml"), bench.value);
}));
byId("choose-file").addEventListener("click", () => bench.leave(() => byId("upload").click()));
byId("upload").addEventListener("change", deed(async ({ target }) => {
  bench.begin(await upload(address("sheets/uploads"), target));
}));

await bench.start();
if (page.table) {
  // Bringing a character saves it too, so that nobody loses the one that they are playing.
  const character = async () => {
    await bench.save();
    return bench.value;
  };
  await new Gate(page.table, isGuest, character).start();
}
