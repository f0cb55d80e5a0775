// Lists of keys to vary or to set, drawn from an encounter's outline.

import { make } from "../dom.js";
import { counted } from "../editors/common.js";
import { helpText } from "../editors/form.js";

export const field = (label, control) =>
  make("label", { class: "field" }, make("span", {}, label), control);

const shown = (value) => (value === true ? "on" : value === false ? "off" : String(value));
const nameOf = (key) => (key.key.startsWith("rules.") ? key.label : `${key.group}: ${key.label}`);
const isNumeric = (key) => !key.options.length && (typeof key.value === "number" || key.least !== null);
const within = (key, value) => Math.min(Math.max(value, key.least ?? -Infinity), key.most ?? Infinity);
const tidy = (value) => Number(value.toPrecision(10));
const stepFor = ({ value }) => (!value || Number.isInteger(value) ? 1 : 10 ** Math.floor(Math.log10(Math.abs(value)) - 0.3));

function number(value, key = {}) {
  const input = make("input", { type: "number", step: "any", required: true, value: tidy(value) });
  if (key.least != null) input.min = key.least;
  if (key.most != null) input.max = key.most;
  return input;
}

// Each editor gives its controls, `read` for what the API is sent, and `size` for how many values that is.

function range(key) {
  const step = stepFor(key), now = key.value ?? key.least;
  const [from, to] = [-2, 2].map((steps) => number(within(key, now + steps * step), key));
  const by = number(step, { least: 0 });
  return {
    controls: [field("From", from), field("To", to), field("Step", by)],
    read: () => `${from.value}..${to.value}:${by.value}`,
    size: () => (by.value > 0 ? Math.max(Math.floor(tidy((to.value - from.value) / by.value)) + 1, 0) : 0),
  };
}

function ticks(key) {
  const boxes = key.options.map(() => make("input", { type: "checkbox", checked: true }));
  const labels = boxes.map((box, n) => make("label", { class: "check" }, box, shown(key.options[n])));
  const read = () => key.options.filter((_, n) => boxes[n].checked);
  return { controls: [make("div", { class: "options" }, ...labels)], read, size: () => read().length };
}

function words(key, label) {
  const input = make("input", { required: true, value: key.value ?? "" });
  return { controls: [field(label, input)], read: () => input.value, size: () => input.value.split(",").length };
}

function oneValue(key) {
  if (key.options.length) {
    const select = make("select", {}, ...key.options.map((option) => new Option(shown(option))));
    select.selectedIndex = key.options.findIndex((option) => option !== key.value);
    return { controls: [field("Becomes", select)], read: () => key.options[select.selectedIndex] };
  }
  if (!isNumeric(key)) return words(key, "Becomes");
  const now = key.value ?? key.least, step = stepFor(key);
  const input = number(within(key, now === key.most ? now - step : now + step), key);
  return { controls: [field("Becomes", input)], read: () => input.valueAsNumber };
}

const severalValues = (key) =>
  key.options.length ? ticks(key) : isNumeric(key) ? range(key) : words(key, "Values, with commas");

function keyMenu(keys) {
  const groups = new Map();
  for (const key of keys) {
    if (!groups.has(key.group)) groups.set(key.group, make("optgroup", { label: key.group }));
    groups.get(key.group).append(new Option(nameOf(key), key.key));
  }
  return make("select", {}, ...groups.values());
}

export class Rows {
  #keys = [];
  #rows = new Set();

  constructor(fieldset) {
    this.fieldset = fieldset;
    this.varies = fieldset.dataset.kind === "vary";
    fieldset.querySelector("[data-add]").onclick = () => this.#add()?.focus();
    fieldset.oninput = () => this.#count();
  }

  reset(keys = this.#keys, startsWith = Number(this.fieldset.dataset.startsWith)) {
    this.#keys = keys;
    this.#rows.clear();
    this.fieldset.querySelector("ul").replaceChildren();
    if (startsWith) this.#add();
    this.#count();
  }

  read() {
    const pairs = [...this.#rows].map((row) => [row.key.key, row.editor.read()]);
    const twice = [...this.#rows].find((row, n) => pairs.findIndex(([key]) => key === row.key.key) < n);
    if (twice) throw new RangeError(`${nameOf(twice.key)} is listed twice. Remove one.`);
    return Object.fromEntries(pairs);
  }

  // The likeliest next key: a house rule to set; to vary, the last field again on somebody else.
  #suggest() {
    const taken = [...this.#rows].map((row) => row.key);
    const free = this.#keys.filter((key) => !taken.includes(key));
    const likely = this.varies
      ? free.find((key) => key.label === taken.at(-1)?.label) ?? free.find(isNumeric)
      : free.find((key) => key.key.startsWith("rules."));
    return likely ?? free[0];
  }

  #add() {
    const first = this.#suggest();
    if (!first) return null;
    const row = {}, menu = keyMenu(this.#keys);
    const values = make("div", { class: "row ends" }), hint = make("p", { class: "hint" });
    const remove = make("button", { type: "button", class: "small quiet" }, "Remove");
    const item = make("li", {}, field("What", menu), values, remove, hint);
    menu.value = first.key;
    menu.onchange = () => {
      row.key = this.#keys.find((key) => key.key === menu.value);
      row.editor = (this.varies ? severalValues : oneValue)(row.key);
      values.replaceChildren(...row.editor.controls);
      hint.replaceChildren(`Now ${shown(row.key.value ?? "not set")}. `, ...[helpText(row.key.help)].flat());
      this.#count();
    };
    remove.onclick = () => {
      this.#rows.delete(row);
      item.remove();
      this.#count();
      this.fieldset.querySelector("[data-add]").focus();
    };
    this.#rows.add(row);
    menu.onchange();
    this.fieldset.querySelector("ul").append(item);
    return menu;
  }

  #count() {
    if (!this.varies) return;
    const note = this.fieldset.querySelector("[data-size]"), most = Number(note.dataset.most);
    const size = [...this.#rows].reduce((product, row) => product * row.editor.size(), 1);
    const limit = size > most ? `, and the limit is ${most.toLocaleString("en")}` : "";
    note.textContent = this.#rows.size ? `${counted(size, "combination")}${limit}` : "";
  }
}
