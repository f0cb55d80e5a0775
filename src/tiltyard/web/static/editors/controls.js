// The controls for single values. Each takes a shape, a slot, and the attributes that label it.

import { button, make } from "../dom.js";
import { capital, fold } from "./common.js";

/** Text that is not a number is sent as it is, so that the server can say what is wrong. */
const numberOrText = (text) => (/^-?(\d+\.?\d*|\.\d+)$/.test(text.trim()) ? Number(text) : text);

function typed(slot, attributes, parse, show = String) {
  const { value } = slot;
  const fallback = slot.fallback();
  const input = make("input", {
    type: "text",
    autocomplete: "off",
    value: value == null ? "" : show(value),
    placeholder: fallback == null ? null : show(fallback),
    oninput: () => slot.set(input.value === "" ? undefined : parse(input.value)),
    ...attributes,
  });
  return input;
}

function number(shape, slot, attributes) {
  const inputmode = shape.type === "whole" ? "numeric" : "decimal";
  const input = typed(slot, { inputmode, ...attributes }, numberOrText);
  const step = (direction) => {
    const now = Number(slot.value);
    const stride = Number.isInteger(now) && (shape.type === "whole" || now + direction > 0) ? 1 : 0.05;
    const next = Number.isFinite(now) ? Number((now + direction * stride).toFixed(4)) : (shape.least ?? 0);
    input.value = Math.min(Math.max(next, shape.least ?? -Infinity), shape.most ?? Infinity);
    slot.set(Number(input.value));
  };
  input.addEventListener("keydown", (event) => {
    const direction = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    step(direction);
  });
  const stepper = (sign, word, direction) =>
    button(sign, () => step(direction), { class: null, tabindex: -1, "aria-label": `${word} ${shape.label}` });
  return make("div", { class: "stepper" }, stepper("−", "Lower", -1), input, stepper("+", "Raise", 1));
}

function prose(shape, slot, attributes) {
  const oninput = ({ target }) => slot.set(target.value || undefined);
  return make("textarea", { rows: 3, oninput, ...attributes }, slot.value);
}

function suggesting(input, options) {
  if (!options?.length) return input;
  const id = `${input.id}-options`;
  input.setAttribute("list", id);
  return [input, make("datalist", { id }, options.map((value) => make("option", { value })))];
}

function choice(shape, slot, attributes) {
  const options = [...(shape.optional || slot.value == null ? [undefined] : []), ...shape.options];
  if (!options.some((option) => fold(option) === fold(slot.value ?? undefined))) options.push(slot.value);
  const select = make(
    "select",
    { onchange: () => slot.set(options[select.selectedIndex]), ...attributes },
    options.map((option) => make("option", { selected: fold(option) === fold(slot.value) }, capital(option ?? "none"))),
  );
  return select;
}

function toggle(shape, slot, attributes) {
  const onchange = (event) => slot.set(event.target.checked);
  return make("input", { type: "checkbox", checked: slot.value === true, onchange, ...attributes });
}

function flags(shape, slot) {
  const has = (option) => slot.items.some((item) => fold(item) === fold(option));
  const flag = (option) => {
    const onchange = (event) => slot.set(shape.options.filter((one) => (one === option ? event.target.checked : has(one))));
    const box = make("input", { type: "checkbox", id: `${slot.id}-${option}`, checked: has(option), onchange });
    return make("label", { class: "check" }, box, capital(option));
  };
  return make("div", { class: "row flags" }, shape.options.map(flag));
}

function row(shape, slot) {
  const cell = (item, index) => {
    const label = `${shape.label} ${index + 1}`;
    const inner = slot.item(index);
    return (CONTROLS[item.type] ?? json)({ ...item, label }, inner, { id: inner.id, "aria-label": label });
  };
  return make("div", { class: "row" }, shape.items.map(cell));
}

function json(shape, slot, attributes) {
  const parse = (text) => {
    try {
      return JSON.parse(text);
    } catch {
      return text;
    }
  };
  return typed(slot, attributes, parse, JSON.stringify);
}

export const CONTROLS = {
  whole: number,
  number,
  text: (shape, slot, attributes) => suggesting(typed(slot, attributes, String), shape.options),
  word: (shape, slot, attributes) => suggesting(typed(slot, attributes, numberOrText), shape.options),
  prose,
  choice,
  switch: toggle,
  flags,
  row,
  json,
};

/** A sound first value for a shape. */
export function blank(shape) {
  switch (shape.type) {
    case "table": {
      const required = shape.fields.filter((field) => field.required);
      return Object.fromEntries(required.map((field) => [field.key, field.key === "name" ? "New" : blank(field)]));
    }
    case "variants": return blank(shape.variants[0]);
    case "row": return shape.items.map(blank);
    case "whole": case "number": return shape.least ?? 0;
    case "choice": return shape.options[0];
    case "word": return shape.options[0] ?? "";
    case "flags": return shape.options.slice(0, 1);
    case "list": return [];
    case "pairs": return {};
    case "switch": return false;
    default: return "";
  }
}
