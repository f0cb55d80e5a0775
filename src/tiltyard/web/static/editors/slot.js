// A place in a draft. It shows a default or a template's value until it is given one of its own.

import { isTable, same, without } from "./common.js";

export class Slot {
  constructor(path, read, write, fallback = () => undefined) {
    Object.assign(this, { path, read, write, fallback });
  }

  static root(read, write) {
    return new Slot([], read, write);
  }

  get id() {
    return ["f", ...this.path].join("-").replace(/\s/g, "_");
  }

  get isSet() {
    return this.read() != null;
  }

  get value() {
    return this.read() ?? this.fallback();
  }

  /** What equals the fallback is left out, so a saved file says only what was changed. */
  set(value) {
    this.write(same(value, this.fallback()) ? undefined : value);
  }

  key(key, fallback) {
    const table = () => (isTable(this.value) ? this.value : {});
    const write = (value) => this.set(value === undefined ? without(table(), [key]) : { ...table(), [key]: value });
    return new Slot([...this.path, key], () => table()[key], write, fallback);
  }

  get items() {
    return Array.isArray(this.value) ? this.value : [];
  }

  item(index) {
    const write = (value) => this.set(Object.assign([...this.items], { [index]: value ?? "" }));
    return new Slot([...this.path, index], () => this.items[index], write);
  }

  splice(index, removed, ...added) {
    this.set(this.items.toSpliced(index, removed, ...added));
  }
}
