// Combatants from a spreadsheet. The server reads it, and the form then shows any faults.

import { button, fill, make } from "../dom.js";
import { api, deed, say } from "./common.js";

/** `take(combatants, replacing)` puts them in the draft, and redraws the form. */
export function rosterUpload(address, suffixes, take) {
  const news = make("p", { id: "roster-news", class: "notice", role: "status" });
  const choices = make("div", { class: "row", role: "group", "aria-label": "Sheets" });
  let replacing = false;

  const read = deed(async (file, sheet = "") => {
    fill(choices);
    const query = new URLSearchParams({ file_name: file.name, sheet });
    const { sheets, combatants } = await api("POST", `${address}/drafts/from-roster?${query}`, file);
    if (!combatants.length) {
      say(`Which sheet of ${file.name} is the roster?`, "", news);
      fill(choices, sheets.map((name) => button(name, () => read(file, name))));
      return choices.firstChild.focus();
    }
    const rows = `${combatants.length} ${combatants.length > 1 ? "rows" : "row"}`;
    say(`Read ${rows} from ${file.name}. ${take(combatants, replacing)}`.trim(), "success", news);
  }, () => news);

  const onchange = ({ target }) => target.files.length && read(target.files[0]).finally(() => (target.value = ""));
  const input = make("input", { id: "roster-file", type: "file", accept: suffixes.join(), hidden: true, onchange });
  const chooser = (text, id, replaces) => button(text, () => {
    replacing = replaces;
    input.click();
  }, { id });
  return make(
    "div",
    { class: "stack" },
    make("div", { class: "row" }, chooser("Add from a spreadsheet", "roster-add", false), chooser("Replace all from a spreadsheet", "roster-replace", true), input),
    make("p", { class: "hint" }, "CSV or xlsx: a row for each combatant, under headings such as name, side and count."),
    news,
    choices,
  );
}
