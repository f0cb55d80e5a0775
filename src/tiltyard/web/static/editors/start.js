// The list of saved encounters.

import { byId } from "../dom.js";
import { api, deed, play, upload } from "./common.js";

const table = new URLSearchParams(location.search).get("table");
const saved = (id) => `/encounters/${encodeURIComponent(id)}`;

byId("upload").addEventListener("change", deed(async ({ target }) => {
  const { system, id } = await api("POST", "/encounters", await upload("/encounters/uploads", target));
  location.assign(`/build/${system}?${new URLSearchParams({ saved: id, ...(table && { table }) })}`);
}));

for (const button of document.querySelectorAll("[data-play]")) {
  button.addEventListener("click", deed(async () => play(await api("GET", saved(button.dataset.play)), table)));
}

for (const button of document.querySelectorAll("[data-delete]")) {
  button.addEventListener("click", deed(async () => {
    if (!confirm(`Delete “${button.dataset.title}”?`)) return;
    await api("DELETE", saved(button.dataset.delete));
    location.reload();
  }));
}
