// The fields of one combatant or character, with the stats that a point budget counts set apart.

import { make } from "../dom.js";

export function pointsSpent(form, shape, slot) {
  const table = form.variant(shape, slot.value);
  const counted = table.fields.filter((field) => form.blueprint.points.includes(field.key));
  return counted.reduce((sum, field) => sum + (Number(form.slotOf(table, slot, field.key).value) || 0), 0);
}

/** `adapt` is as for `Form.fields`. `meter` goes above the stats. */
export function combatantFields(form, shape, slot, adapt = (field) => field, meter = null) {
  const isStat = (field) => form.blueprint.points.includes(field.key);
  const table = form.variant(shape, slot.value);
  const stats = table.fields.filter(isStat).map((field) => form.field(field, form.slotOf(table, slot, field.key)));
  const others = form.fields(shape, slot, (field) => !isStat(field) && adapt(field));
  if (stats.length) {
    const legend = make("legend", {}, "Stats");
    const block = make("fieldset", { class: "block stats" }, legend, meter, make("div", { class: "fields" }, stats));
    others.insertBefore(block, others.querySelector(":scope > .block"));
  }
  return others;
}
