// The encounter builder.

import { button, byId, fill, make } from "../dom.js";
import { Battlefield } from "./battlefield.js";
import { drawCards } from "./cards.js";
import { combatantFields } from "./combatant.js";
import { api, capital, deed, download, fold, latest, memory, play, same, say, unusedName } from "./common.js";
import { blank } from "./controls.js";
import { Form } from "./form.js";
import { followOdds, showNoOdds, showWaiting } from "./odds.js";
import { initials } from "./painter.js";
import { rosterUpload } from "./roster.js";
import { Slot } from "./slot.js";

const MOST_FIELDS_UNFOLDED = 6;
const page = byId("editor").dataset;
const address = `/systems/${page.system}`;
const [blueprint, characters] = await Promise.all([
  api("GET", `${address}/blueprint`),
  api("GET", `${address}/characters`).catch((error) => say(error.message, "warning") ?? []),
]);
const { grid, combatant: combatantShape } = blueprint;
const unsaved = () => memory(sessionStorage, `draft:${location.pathname}${location.search}`);

let sheets = [];
let savedId = page.saved;
let original = JSON.parse(page.draft);
let draft = unsaved().read() ?? original;

const root = Slot.root(() => draft, (value) => {
  draft = value;
  changed();
});
const combatants = root.key("combatants");
const rules = root.key("rules", () => ({}));
const rulesShape = blueprint.encounter.fields.find((field) => field.key === "rules");
// As in the engine, a side keeps its first spelling.
const spelt = (side) => side && combatants.items.find((one) => fold(one.side) === fold(side))?.side;
const sides = () => [...new Set(combatants.items.map((one) => spelt(one.side)).filter(Boolean))];
const sideNumber = (one) => Math.max(sides().indexOf(spelt(one.side)), 0);

const form = new Form(byId("form"), blueprint, () => {
  queueMicrotask(markChangedRules);
  return [heading(), battlefield?.element(), company(), houseRules()];
});
const battlefield = grid && new Battlefield(form, root, sideNumber);
const roster = rosterUpload(address, blueprint.roster_files, takeRoster);

function heading() {
  const apart = ["system", "rules", "combatants", grid?.key, grid?.imported];
  const adapt = (field) => !apart.includes(field.key) && field;
  return make("div", { class: "card titled" }, form.fields(blueprint.encounter, root, adapt));
}

// Combatants

function company() {
  const cards = combatants.items.map((_, index) => combatantCard(combatants.item(index), index));
  const onchange = ({ target }) => {
    const { character } = characters[target.selectedIndex - 1];
    add({ ...newcomer(character.side ?? sides()[0], false), ...character });
    form.redraw();
  };
  const yours = characters.length > 0 && make(
    "select",
    { id: "add-character", onchange, "aria-label": "Add one of your characters" },
    make("option", {}, "Add one of your characters…"),
    characters.map(({ character }) => make("option", {}, character.name)),
  );
  const tags = combatantShape.tag === "side" && combatantShape.variants.map((one) => blank(one).side);
  const adder = (side, index) => {
    return form.button(`+ Add to ${side}`, `add-${index}`, () => add(newcomer(side, true)), {}, combatants.item(cards.length).key("name").id);
  };
  const offered = tags || [...sides(), ...["red", "blue"].filter((side) => !sides().includes(side))].slice(0, Math.max(sides().length, 2));
  const title = make("h2", { class: "ruled" }, "Who fights");
  return form.place("section", combatants, { class: "stack" }, title, cards, make("div", { class: "row" }, offered.map(adder), yours), roster);
}

/** One who stands with a side, and is `alike` to its last member or else bare. */
function newcomer(side, alike) {
  const ally = combatants.items.findLast((one) => one.side === side) ?? {};
  const start = blank(form.variant(combatantShape, { side }));
  const place = blueprint.placement.filter((key) => key in ally).map((key) => [key, ally[key]]);
  return { ...start, ...(alike ? ally : Object.fromEntries(place)), side, count: undefined };
}

function add(one, index = combatants.items.length) {
  const numbered = ({ name, count }) => Array.from({ length: Number(count) > 1 ? count : 0 }, (_, n) => `${name} ${n + 1}`);
  const name = unusedName(one.name, combatants.items.flatMap((other) => [other.name, ...numbered(other)]));
  combatants.splice(index, 0, { ...one, name });
  if (battlefield) {
    const square = battlefield.freeSquare(one[grid.at], battlefield.tokens()[index].size);
    combatants.item(index).key(grid.at).set(square);
  }
  form.unfolded.set(combatants.item(index).id, true);
}

/** A row keeps what it says, even if that is a fault. Returns a word on what had to be supplied. */
function takeRoster(rows, replacing) {
  const side = sides().at(-1);
  const kept = replacing ? [] : combatants.items;
  const places = blueprint.placement.filter((key) => key !== "side");
  const placed = (one) => {
    const { name, ...start } = newcomer(one.side ?? side, false);
    const needed = form.variant(combatantShape, start).fields.filter((field) => field.required && places.includes(field.key));
    return { side: one.side ?? side, ...Object.fromEntries(needed.map(({ key }) => [key, start[key]])), ...one };
  };
  // Several cannot stand on one square.
  const singly = ({ count, ...one }) => Array.from({ length: count }, (_, n) => ({ ...one, name: `${one.name} ${n + 1}` }));
  const added = rows.flatMap((one) => (grid && one.count > 1 && one.count <= blueprint.most_combatants && !one[grid.at] ? singly(one) : [one]));
  combatants.set([...kept, ...added.map(placed)]);
  added.forEach((one, offset) => {
    if (!battlefield || one[grid.at]) return;
    const [index, slot] = [kept.length + offset, combatants.item(kept.length + offset).key(grid.at)];
    const token = battlefield.tokens()[index];
    slot.set(battlefield.freeSquare(slot.value || battlefield.corner(token.side), token.size));
  });
  form.redraw(replacing ? "roster-replace" : "roster-add");
  const lacking = (key) => rows.some((one) => !one[key]);
  return [lacking("side") && `Those with no side joined ${side}.`, grid && lacking(grid.at) && "Those with no square were given one."].filter(Boolean).join(" ");
}

function combatantCard(slot, index) {
  const table = form.variant(combatantShape, slot.value);
  const adapt = (field) => (field.key === "side" && field.type === "text" ? { ...field, options: sides() } : field);
  const fields = combatantFields(form, combatantShape, slot, adapt);
  // Several cannot stand on one square.
  if (!grid || slot.value.count) {
    const count = { type: "whole", label: "Count", least: 1, most: blueprint.most_combatants, help: "Makes this many, numbered from 1." };
    fields.children[1].after(form.field(count, slot.key("count", () => 1)));
  }
  const keep = deed(async () => {
    characters.push(await api("POST", `${address}/characters`, slot.value));
    form.redraw();
    say(`${slot.value.name} is now among your characters.`);
  });
  const raise = () => {
    combatants.splice(index - 1, 2, slot.value, combatants.items[index - 1]);
    form.unfolded.set(slot.id, false).set(combatants.item(index - 1).id, true);
  };
  const deeds = make(
    "div",
    { class: "row deeds" },
    form.button("Duplicate", `${slot.id}-copy`, () => add(slot.value), {}, combatants.item(combatants.items.length).key("name").id),
    index > 0 && form.button("Move up", `${slot.id}-up`, raise, {}, `${combatants.item(index - 1).id}-summary`),
    button("Keep as a character", keep, { id: `${slot.id}-keep` }),
    form.button("Remove", `${slot.id}-remove`, () => combatants.splice(index, 1), { class: "small quiet danger" }, "add-0"),
  );
  const sheet = make("div", { class: "cards" }, drawCards(sheets[index] ?? []));
  const summary = [make("span", { class: "roundel", "aria-hidden": "true" }), make("b"), make("span", { class: "faint" })];
  const card = form.folding(slot, summary, table.fields.length <= MOST_FIELDS_UNFOLDED, { class: "card fighter" }, fields, sheet, deeds);
  return labelCard(card, index);
}

function labelCard(card, index) {
  const one = combatants.items[index];
  const [roundel, name, gist] = card.firstChild.children;
  const named = form.variant(combatantShape, one).fields.filter((field) => field.named).map((field) => one[field.key]?.name ?? one[field.key]);
  card.className = `card fighter side-${sideNumber(one) % 6}`;
  card.dataset.label = one.name ?? "Nameless";
  roundel.textContent = initials(one.name);
  name.textContent = `${card.dataset.label}${one.count > 1 ? ` × ${one.count}` : ""}`;
  gist.textContent = [one.side, ...named, grid && one[grid.at]].filter((word) => typeof word === "string").join(" · ");
  return card;
}

// House rules

function houseRules() {
  if (!rulesShape.fields.length) return null;
  const summary = [make("h2", {}, "House rules"), make("span", { class: "badge", id: "rules-changed" })];
  const restore = form.button("Restore every default", "rules-restore", () => rules.set({}), { class: "small quiet" });
  return form.folding(rules, summary, rules.isSet, { class: "card house-rules" }, form.fields(rulesShape, rules), restore);
}

function markChangedRules() {
  const changed = rulesShape.fields.filter(({ key, default: usual }) => !same(rules.value[key] ?? usual, usual));
  for (const field of rulesShape.fields) form.placeOf(["rules", field.key])?.classList.toggle("changed", changed.includes(field));
  if (byId("rules-changed")) byId("rules-changed").textContent = changed.length ? `${changed.length} changed` : "As written";
}

// The verdict

function warning({ text, remedy, rules: cure }) {
  const apply = () => {
    rules.set({ ...rules.value, ...cure });
    form.redraw("play");
    say(`House rule set: ${Object.keys(cure).map((key) => capital(fold(key))).join(", ")}.`);
  };
  return make("div", { class: "notice warning" }, make("p", {}, text), remedy && button(remedy, apply));
}

const judge = latest(async (signal) => {
  const lean = battlefield?.withoutPicture() ?? draft;
  const { faults, warnings, ...verdict } = await api("POST", `${address}/drafts/check`, lean, signal);
  sheets = verdict.sheets;
  form.root.querySelectorAll(".fighter > .cards").forEach((cards, index) => fill(cards, drawCards(sheets[index] ?? [])));
  form.show(faults);
  fill(byId("faults"), form.summary());
  if (byId("warnings").dataset.shown !== JSON.stringify(warnings)) fill(byId("warnings"), warnings.map(warning));
  byId("warnings").dataset.shown = JSON.stringify(warnings);
  const caution = warnings.length ? ` · ${warnings.find((one) => one.remedy)?.remedy.concat("?") ?? "See the warning"}` : "";
  byId("glance").textContent = faults.length ? `${faults.length} to mend` : `Working out the odds${caution}`;
  if (faults.length) showNoOdds();
  else await followOdds(page.system, lean, signal, (line) => (byId("glance").textContent = line + caution));
});

function changed() {
  const isDirty = !same(draft, original);
  if (isDirty) unsaved().write(draft);
  else unsaved().forget();
  byId("revert").hidden = !isDirty;
  byId("copy").hidden = !savedId;
  say("");
  showWaiting();
  judge();
  // Not at once, since a change of structure has yet to draw its cards.
  queueMicrotask(() => {
    form.root.querySelectorAll(".fighter").forEach(labelCard);
    markChangedRules();
    battlefield?.painter.draw();
  });
}

async function save(asCopy) {
  const replacing = savedId && !asCopy;
  const saving = draft;
  const saved = await api(replacing ? "PUT" : "POST", `/encounters${replacing ? `/${encodeURIComponent(savedId)}` : ""}`, saving);
  unsaved().forget();
  [savedId, original] = [saved.id, saving];
  history.replaceState(null, "", `?${new URLSearchParams({ saved: savedId, ...(page.table && { table: page.table }) })}`);
  byId("revert").hidden = same(draft, original);
  byId("copy").hidden = false;
  say(`Saved “${saved.title}”.`);
}

const whenSound = (action) => deed(async () => {
  const { faults } = await api("POST", `${address}/drafts/check`, draft);
  if (faults.length) throw new Error("Mend what is listed above first.");
  return action();
});

byId("play").addEventListener("click", whenSound(() => play(draft, page.table)));
byId("save").addEventListener("click", whenSound(() => save(false)));
byId("copy").addEventListener("click", whenSound(() => save(true)));
byId("download").addEventListener("click", whenSound(() => download(`${address}/drafts/toml`, draft)));
byId("revert").addEventListener("click", () => {
  root.set(original);
  form.redraw("play");
});

form.redraw();
changed();
