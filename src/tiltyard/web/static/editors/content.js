// The editor of one kind of named content.

import { byId } from "../dom.js";
import { Bench } from "./bench.js";
import { combatantFields } from "./combatant.js";
import { api, fold } from "./common.js";
import { blank } from "./controls.js";
import { Painter } from "./painter.js";

const NEW_MAP_SIDE = 9;
const { system, kind } = byId("editor").dataset;
const address = `/systems/${system}/content/${kind}`;
const [blueprint, { shape }] = await Promise.all([api("GET", `/systems/${system}/blueprint`), api("GET", address)]);
const grid = blueprint.grid?.kind === kind ? blueprint.grid : null;
const remove = (name) => api("DELETE", `${address}?${new URLSearchParams({ name })}`);

const bench = new Bench(blueprint, {
  async list() {
    const { entries, own } = await api("GET", address);
    // The key is the name by which it is found, whatever the entry calls itself.
    return Object.entries(entries).map(([name, entry]) => ({ id: name, own: own.includes(name), value: { ...entry, name } }));
  },
  fresh() {
    const rows = grid && `${Object.keys(grid.terrain)[0].repeat(NEW_MAP_SIDE)}\n`.repeat(NEW_MAP_SIDE);
    return { ...blank(shape), name: "new", ...(rows && { rows }) };
  },
  async save(id, value) {
    const same = id !== null && fold(id) === fold(value.name);
    const shipped = bench.items.some((item) => !item.own && fold(item.id) === fold(value.name));
    const question = `Use yours in place of the shipped “${value.name}”, in the examples too? Deleting yours brings it back.`;
    if (shipped && !confirm(question)) throw new Error("Not saved. Give it another name to keep both.");
    const { name } = await api("PUT", `${address}?replace=${same || shipped}`, value);
    if (id !== null && !same) await remove(id);
    return name;
  },
  remove,
  preview: (value, signal) => api("POST", `${address}/previews`, value, signal),
  draw(form, slot) {
    const fields = combatantFields(form, shape, slot, (field) => !(grid && field.key === "rows") && field);
    return [fields, painter && form.place("div", slot.key("rows"), {}, painter.element())];
  },
});

const painter = grid && new Painter(grid, {
  rows: () => String(bench.value.rows ?? "").trim().split(/\s+/),
  setRows: (rows) => bench.slot.key("rows").set(`${rows.join("\n")}\n`),
});

await bench.start();
