// The cards of a sheet or a preview (see engine/forms.py).

import { make } from "../dom.js";
import { capital } from "./common.js";

const SQUARES = { "^": "wielder", "*": "lit", ":": "trail", ".": "bare" };
const SQUARE_REM = 0.95;

function diagram(rows) {
  const squares = rows.flatMap((row, y) => [...row].map((mark, x) => [
    make("svg:rect", { class: SQUARES[mark], x: x + 0.06, y: y + 0.06, width: 0.88, height: 0.88, rx: 0.1 }),
    mark === "^" && make("svg:path", { d: `M${x + 0.5} ${y + 0.2}l.28.55-.28-.14-.28.14z` }),
    mark === ":" && make("svg:circle", { cx: x + 0.5, cy: y + 0.5, r: 0.14 }),
  ]));
  const size = { viewBox: `0 0 ${rows[0].length} ${rows.length}`, style: `width: ${rows[0].length * SQUARE_REM}rem` };
  // The card's note says the same in words.
  return make("svg:svg", { class: "zone", "aria-hidden": "true", ...size }, squares);
}

export function drawCards(cards, arePeers = false) {
  const figure = ([label, value]) => make("div", {}, make("dt", {}, label), make("dd", {}, String(value)));
  const heads = (index) => index === 0 && !arePeers;
  return cards.map(({ title, figures, note, diagram: rows }, index) => make(
    "article",
    { class: heads(index) ? "card accented foremost" : "card" },
    heads(index) ? make("h2", {}, title) : make("h3", {}, capital(title)),
    rows.length > 0 && diagram(rows),
    note && make("p", { class: "hint" }, note),
    make("dl", { class: "figures" }, Object.entries(figures).map(figure)),
  ));
}
