// An editor for one of many named things: a rack to choose from, a form, and live cards.
// Its page calls the macro in templates/editors/bench.html.

import { button, byId, fill, make } from "../dom.js";
import { drawCards } from "./cards.js";
import { deed, latest, memory, same, say, unusedName } from "./common.js";
import { Form } from "./form.js";
import { Slot } from "./slot.js";

export class Bench {
  /**
   * `source` gives `list()` (each an id, a value with a name, and whether it is `own`),
   * `save(id or null, value)` (the id), `remove(id)`, `preview(value, signal)`, `fresh()`
   * and `draw(form, slot)`. It may have `changed()`, and `cardsArePeers` if no card heads the rest.
   */
  constructor(blueprint, source) {
    Object.assign(this, { source, items: [], unsaved: memory(sessionStorage, `bench:${location.pathname}`) });
    this.slot = Slot.root(() => this.value, (value) => {
      this.value = value;
      this.changed();
    });
    this.form = new Form(byId("form"), blueprint, (form) => source.draw(form, this.slot));
    this.judge = latest((signal) => this.preview(signal));
    byId("new").addEventListener("click", () => this.leave(() => this.begin(source.fresh())));
    byId("copy").addEventListener("click", () => this.begin(this.value));
    byId("save").addEventListener("click", deed(() => this.save()));
    byId("delete").addEventListener("click", deed(() => this.remove()));
  }

  async start() {
    this.items = await this.source.list();
    const kept = this.unsaved.read();
    if (kept) this.open(this.items.find((item) => item.id === kept.id) ?? { value: {} }, kept.value);
    else this.openFirst();
  }

  openFirst() {
    this.open(this.items.find((item) => item.own) ?? this.items[0] ?? { value: this.source.fresh() });
  }

  open(item, value = item.value, focusId = undefined) {
    Object.assign(this, { item, value });
    this.form.faults = [];
    this.form.redraw(focusId);
    this.drawRack();
    byId("delete").hidden = !item.own;
    byId("copy").hidden = !item.id;
    this.changed();
  }

  /** Open a value as something new, under a name that nothing else has. */
  begin(value) {
    const name = unusedName(value.name, this.items.map((item) => item.value.name));
    this.open({ value: { ...value, name } }, undefined, this.slot.key("name").id);
  }

  leave(next) {
    if (same(this.value, this.item.value) || confirm(`Discard your changes to “${this.value.name}”?`)) next();
  }

  drawRack() {
    const focused = document.activeElement?.id;
    const mixed = this.items.some((item) => !item.own);
    const draw = (item, index) => {
      const text = [item.value.name, mixed && item.own && make("small", {}, "yours")];
      return button(text, () => this.leave(() => this.open(item)), { id: `rack-${index}`, "aria-pressed": String(item === this.item) });
    };
    fill(byId("rack"), this.items.map(draw));
    if (focused?.startsWith("rack-")) byId(focused)?.focus();
  }

  changed() {
    if (same(this.value, this.item.value)) this.unsaved.forget();
    else this.unsaved.write({ id: this.item.id, value: this.value });
    say("");
    this.source.changed?.();
    this.judge();
  }

  async preview(signal) {
    const { faults, warnings, cards } = await this.source.preview(this.value, signal);
    this.form.show(faults);
    fill(byId("faults"), this.form.summary());
    fill(byId("warnings"), warnings.map((text) => make("p", { class: "notice warning" }, text)));
    // The last sound cards stay, greyed, so that the page does not jump at each slip.
    if (!faults.length) fill(byId("preview"), drawCards(cards, this.source.cardsArePeers));
    byId("preview").classList.toggle("stale", faults.length > 0);
    const figures = Object.entries(cards[0]?.figures ?? {}).slice(0, 4).map((pair) => pair.join(" "));
    byId("glance").textContent = faults.length ? faults[0].message : figures.join(" · ") || cards[0].title;
    return faults;
  }

  async mustBeSound() {
    if ((await this.preview()).length) throw new Error("Mend what is marked first.");
  }

  async save() {
    await this.mustBeSound();
    const id = await this.source.save(this.item.own ? this.item.id : null, this.value);
    this.items = await this.source.list();
    this.open(this.items.find((item) => item.id === id));
    say(`Saved “${this.value.name}”.`);
  }

  async remove() {
    const { id, value } = this.item;
    if (!confirm(`Delete “${value.name}”?`)) return;
    await this.source.remove(id);
    this.items = await this.source.list();
    this.openFirst();
    byId("new").focus();
    say(`Deleted “${value.name}”.`);
  }
}
