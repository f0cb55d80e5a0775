// What every page of a published game needs, beyond its own scripts.

import "../calls.js";
import { make } from "../dom.js";
import { go, request } from "../request.js";

async function download(address, name) {
  const href = URL.createObjectURL(await (await request(address)).blob());
  make("a", { href, download: name }).click();
}

/** A sandboxed frame may be forbidden to submit forms, though none of these is ever sent anywhere. */
function submit(button) {
  const { form } = button;
  if (form.method === "dialog") form.closest("dialog").close();
  else if (!form.reportValidity()) return;
  else if (form.hasAttribute("action")) go(`${form.getAttribute("action")}?${new URLSearchParams(new FormData(form))}`);
  else form.dispatchEvent(new SubmitEvent("submit", { bubbles: true, cancelable: true, submitter: button }));
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='/'], a[href^='#/']");
  const button = event.target.closest("form button:not([type=button])");
  if (event.defaultPrevented || !(link || button)) return;
  event.preventDefault();
  if (!link) return submit(button);
  if (link.ariaBusy) return;
  const address = link.getAttribute("href").replace(/^#/, "");
  link.ariaBusy = "true";
  (link.download ? download(address, link.download) : go(address)).finally(() => (link.ariaBusy = null));
});
