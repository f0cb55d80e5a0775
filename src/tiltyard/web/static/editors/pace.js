// The seconds that a roll and a decision take at the user's table. The browser remembers them.

import { all } from "../dom.js";
import { storedValue } from "./common.js";

const kept = storedValue(localStorage, "table-pace");
const fields = all("[data-seconds]");

export const pace = { ...Object.fromEntries(fields.map((one) => [one.dataset.seconds, Number(one.defaultValue)])), ...kept.read() };

const show = () => fields.forEach((one) => (one.value = pace[one.dataset.seconds]));

export function followPace(onChange = () => {}) {
  show();
  for (const field of fields) {
    field.onchange = () => {
      if (!field.reportValidity()) return;
      pace[field.dataset.seconds] = field.valueAsNumber;
      kept.write(pace);
      show();
      onChange();
    };
  }
}
