// The seconds that a roll and a decision take at the user's table. The browser remembers them.

import { all } from "../dom.js";
import { storedValue } from "./common.js";

const kept = storedValue(localStorage, "table-pace");
const fields = all("[data-pace]");

export const pace = { ...Object.fromEntries(fields.map((one) => [one.dataset.pace, Number(one.defaultValue)])), ...kept.read() };

const show = () => fields.forEach((one) => (one.value = pace[one.dataset.pace]));

export function followPace(onChange = () => {}) {
  show();
  for (const field of fields) {
    field.onchange = () => {
      if (!field.reportValidity()) return;
      pace[field.dataset.pace] = field.valueAsNumber;
      kept.write(pace);
      show();
      onChange();
    };
  }
}
