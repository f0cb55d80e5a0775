// The journey editor. A bench knows things by `name`, which a journey file calls its title.

import { byId, make, pace } from "../dom.js";
import { Bench } from "../editors/bench.js";
import { api, deed, download, same, say, without } from "../editors/common.js";
import { drawJourney } from "./stops.js";

const { system, rest, lasting } = byId("editor").dataset;
const FILES = "/journey-files";
const [blueprint, { fresh }] = await Promise.all([api("GET", `/systems/${system}/blueprint`), api("GET", `${FILES}?system=${system}`)]);
const asDraft = (file) => ({ ...without(file, ["title"]), name: file.title ?? "A journey" });
const asFile = (draft) => ({ system, title: draft.name ?? "", ...without(draft, ["name"]) });

const bench = new Bench(blueprint, {
  async list() {
    const { files } = await api("GET", `${FILES}?system=${system}`);
    return files.map((file) => ({ ...file, value: asDraft(file.value) }));
  },
  fresh: () => asDraft(fresh),
  save: async (id, draft) => (await api(id ? "PUT" : "POST", id ? `${FILES}/${encodeURIComponent(id)}` : FILES, asFile(draft))).id,
  remove: (id) => api("DELETE", `${FILES}/${encodeURIComponent(id)}`),
  preview: (draft, signal) => api("POST", `${FILES}/previews`, asFile(draft), signal),
  cardsArePeers: true,
  draw: (form, slot) => drawJourney(form, slot, { rest, lasting: JSON.parse(lasting) }),
});

byId("download").addEventListener("click", deed(() => download(`${FILES}/exports`, asFile(bench.value))));
byId("set-out").addEventListener("click", deed(async () => {
  if (!bench.item.id || !same(bench.value, bench.item.value)) await bench.save();
  const { id } = await api("POST", "/journeys", { name: bench.item.id, pace });
  location.assign(`/journeys/${id}`);
}));
byId("weigh").addEventListener("click", deed(async () => {
  await bench.mustBeSound();
  const draft = bench.value;
  say("Weighing each stretch…", "");
  const stretches = await api("POST", `${FILES}/odds`, asFile(draft));
  say("");
  if (draft !== bench.value) return;
  stretches.forEach(({ figure, basis }, index) => {
    const odds = make("div", {}, make("p", {}, "Chance of getting through: ", make("b", {}, figure)), make("p", { class: "hint" }, basis));
    byId("preview").children[index].append(odds);
  });
}));

await bench.start();
const wanted = bench.items.find((item) => item.id === new URLSearchParams(location.search).get("open"));
if (wanted && wanted !== bench.item) bench.leave(() => bench.open(wanted));
