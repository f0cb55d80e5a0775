// The journey editor.

import { byId, make, pace } from "../dom.js";
import { ListEditor } from "../editors/list_editor.js";
import { api, handler, loadBlueprint, say } from "../editors/common.js";
import { ServerStore } from "../editors/stores.js";
import { drawJourney } from "./stops.js";

const { system, rest, lasting } = byId("editor").dataset;
const FILES = "/journey-files";
const [blueprint, fresh] = await Promise.all([loadBlueprint(`/systems/${system}/blueprint`), api("GET", `${FILES}/draft?system=${system}`)]);

const editor = new ListEditor(blueprint, new ServerStore(system, "journeys"), {
  fresh: () => fresh,
  preview: (draft, signal) => api("POST", `${FILES}/previews`, draft, signal),
  cardsArePeers: true,
  draw: (form, slot) => drawJourney(form, slot, { rest, lasting: JSON.parse(lasting) }),
});

byId("set-out").addEventListener("click", handler(async () => {
  const { document: open } = editor;
  // Saving also finds out whether the file is still the one that is shown.
  if ((open.item.own !== false || open.isUnsaved) && !(await editor.save())) return;
  const { id } = await api("POST", "/journeys", { name: open.item.id, pace });
  location.assign(`/journeys/${id}`);
}));
byId("show-odds").addEventListener("click", handler(async () => {
  await editor.mustBeValid();
  const draft = editor.value;
  say("Weighing each stretch…", "");
  const stretches = await api("POST", `${FILES}/odds`, draft);
  say("");
  if (draft !== editor.value) return;
  stretches.forEach(({ figure, basis }, index) => {
    const odds = make("div", {}, make("p", {}, "Chance of getting through: ", make("b", {}, figure)), make("p", { class: "hint" }, basis));
    byId("preview").children[index].append(odds);
  });
}));

await editor.start();
