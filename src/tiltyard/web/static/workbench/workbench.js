// The workbench's forms. What they offer comes from the chosen encounter's outline.

import { call } from "../calls.js";
import { all, byId, make } from "../dom.js";
import { upload as sendFile } from "../editors/common.js";
import { followPace, pace } from "../editors/pace.js";
import { request } from "../request.js";
import { refresh, show } from "./jobs.js";
import { Rows, field } from "./rows.js";

const picker = byId("encounter"), upload = byId("upload");
const alert = document.querySelector("main > [role=alert]");
const lists = all("[data-rows]").map((fieldset) => new Rows(fieldset));
const uploads = new Map();
const versions = byId("compare").elements.after_system;
const starters = all("main > form button.primary");
const TYPICAL_NUMBER = "10";
const MILLISECONDS_BETWEEN_TRIES = 2000;
let chosen = null;

const firstUsable = () => [...picker.options].find((option) => !option.disabled);
const sourceOf = (option) => uploads.get(option) ?? Object.fromEntries([option.value.split(/:(.*)/s, 2)]);
// "best" is the default, which the server replaces with a style in a crowd.
const chosenPolicy = (menu) => (menu.value === "best" ? null : menu.value);

const policyOptions = (outline) =>
  Object.entries(outline.policies).map(([name, title]) => {
    const usable = name.replace(/N$/, TYPICAL_NUMBER);
    return make("option", { value: usable, title }, usable);
  });

async function outlineOf(option) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(sourceOf(option)) };
  for (;;) {
    try {
      const reply = await request("/api/workbench/outline", options);
      const answer = await reply.json();
      alert.textContent = "";
      return reply.ok ? [answer] : [null, answer.error];
    } catch {
      alert.textContent = "The server cannot be reached. Trying again…";
      await new Promise((resume) => setTimeout(resume, MILLISECONDS_BETWEEN_TRIES));
      if (!option.selected) return [];
    }
  }
}

// The page is never left on an encounter that does not load: it says why, and shows another.
function passOver(option, why) {
  const { saved } = sourceOf(option), { system } = option.dataset;
  const mend = saved && system ? make("a", { href: `/build/${system}?saved=${encodeURIComponent(saved)}` }, "Mend it in the builder") : "";
  option.disabled = true;
  const other = chosen && !chosen.disabled ? chosen : firstUsable();
  if (other && other === chosen) other.selected = true;
  else if (other) choose(other);
  byId("trouble").replaceChildren(`Another encounter is shown, because the one you asked for does not load. ${why} `, mend);
  byId("trouble").hidden = false;
}

async function choose(option) {
  byId("trouble").hidden = true;
  option.selected = true;
  for (const button of starters) button.disabled = true;
  const [outline, why] = await outlineOf(option);
  if (!option.selected) return;
  for (const button of starters) button.disabled = !(outline || chosen);
  if (!outline) return passOver(option, why);
  chosen = option;
  option.dataset.system = outline.system;
  for (const list of lists) list.reset(outline.keys);
  for (const credit of all("[data-credit]")) credit.hidden = credit.dataset.credit !== outline.system;
  for (const menu of all("select[name=side]")) menu.replaceChildren(...outline.sides.map((side) => new Option(side, side)));
  const costs = Object.entries(outline.costs).map(([key, title]) => new Option(title, key));
  byId("sweep").elements.show.replaceChildren(new Option("Who falls, in a party", ""), ...costs);
  offerPolicies(outline);
  offerOtherMatchups(option);
  const others = Object.entries(outline.versions).map(([name, title]) => new Option(`${title} (${name})`, name));
  versions.replaceChildren(new Option("The same system, with the change below", ""), ...others);
  versions.parentElement.hidden = !others.length;
  byId("outcomes").reset();
  offerActions();
}

async function offerActions() {
  const form = byId("outcomes"), { script, chosen: menu } = form.elements;
  if (form.hidden || !chosen) return;
  const [source, text, picked] = [chosen, script.value, menu.value];
  const actions = await call("POST", "/api/workbench/actions", { ...sourceOf(source), script: text }, form);
  if (source !== chosen || text !== script.value) return;
  menu.replaceChildren(...(actions ?? []).map((action) => new Option(action, action, false, action === picked)));
  if (actions?.length === 0) alert.textContent = "Nobody has anything more to choose.";
}

function offerPolicies(outline) {
  for (const menu of all("select[name=policy]")) {
    menu.replaceChildren(...policyOptions(outline));
    menu.value = "best";
  }
  for (const holder of all("[data-policies]")) {
    const menus = outline.sides.map((side) => {
      const menu = make("select", {}, new Option("the default", ""), ...policyOptions(outline));
      menu.dataset.side = side;
      return field(`The “${side}” side, played by`, menu);
    });
    holder.replaceChildren(...menus);
  }
}

function offerOtherMatchups(current) {
  const others = [...picker.options].filter((one) => one !== current && !one.disabled && one.dataset.system === current.dataset.system);
  const box = (one) => make("label", { class: "check" }, Object.assign(make("input", { type: "checkbox" }), { source: sourceOf(one) }), one.text);
  for (const fieldset of all("[data-others]")) {
    fieldset.hidden = !others.length;
    fieldset.querySelector("div").replaceChildren(...others.map(box));
  }
}

const othersIn = (form) => all("[data-others] :checked", form).map((box) => box.source);
const policiesIn = (form) =>
  Object.fromEntries(all("[data-side]", form).filter((menu) => menu.value).map((menu) => [menu.dataset.side, menu.value]));

const EXTRAS = {
  outcomes: ({ script, chosen }) => ({ script: script.value, action: chosen.value }),
  report: ({ effort, policy }) => ({ effort: Number(effort.value), policy: chosenPolicy(policy), pace }),
  fix: (fields) => ({ ...EXTRAS.report(fields), finding: fields.finding.value, house_rules: fields.house_rules.checked }),
  compare: ({ policy }, form) => ({
    policy: chosenPolicy(policy),
    pace,
    after_system: versions.value || null,
    others: othersIn(form),
  }),
  publish: ({ heading, reports }, form) => ({
    title: heading.value,
    reports: reports.checked,
    others: othersIn(form),
    journeys: all("[name=journeys]:checked", form).map((box) => box.value),
  }),
  sweep: ({ side, show }, form) => ({ side: side.value, show: show.value ? [show.value] : [], pace, policies: policiesIn(form) }),
  tune: ({ side, chance, falls, rounds, minutes }, form) => ({
    win: chance.value ? { [side.value]: chance.value / 100 } : {},
    rounds: rounds.value ? rounds.valueAsNumber : null,
    costs: { ...(falls.value && { [`${side.value}.falls`]: falls.value / 100 }), ...(minutes.value && { minutes: minutes.valueAsNumber }) },
    pace,
    policies: policiesIn(form),
  }),
};

async function run(form) {
  const body = { ...sourceOf(chosen), ...EXTRAS[form.id](form.elements, form) };
  if (form.elements.fights) body.fights = form.elements.fights.valueAsNumber;
  try {
    for (const list of lists) if (form.contains(list.fieldset)) body[list.fieldset.dataset.rows] = list.read();
  } catch (error) {
    alert.textContent = error.message;
    return;
  }
  const job = await call("POST", `/api/workbench/${form.id}`, body, form);
  if (job) await show(job.id);
}

function openTool(name) {
  for (const button of all("[data-tool]")) button.ariaPressed = String(button.dataset.tool === name);
  for (const form of all("main > form")) form.hidden = form.id !== name;
  alert.textContent = "";
  offerActions();
}

for (const form of all("main > form")) {
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (!chosen || form.ariaBusy === "true") return;
    form.ariaBusy = "true";
    await run(form);
    form.ariaBusy = null;
  };
}
for (const button of all("[data-tool]")) button.onclick = () => openTool(button.dataset.tool);
// Another version is a change in itself, so the form then starts with no other.
versions.onchange = () => lists.find((list) => list.fieldset.dataset.rows === "after").reset(undefined, versions.value ? 0 : 1);
byId("outcomes").elements.script.onchange = offerActions;
picker.onchange = () => choose(picker.selectedOptions[0]);
byId("result").onclick = ({ target }) => {
  if (!("copiesAbove" in target.dataset)) return;
  getSelection().selectAllChildren(target.previousElementSibling);
  if (document.execCommand("copy")) target.textContent = "Copied";
};
byId("result").addEventListener("answered", ({ target, detail: copy }) => {
  if (!(copy && "saves" in target.dataset)) return;
  Object.assign(target, { textContent: "Saved, and chosen above", disabled: true });
  const option = new Option(`${copy.title} (yours)`, `saved:${copy.id}`);
  byId("own").append(option);
  byId("own").hidden = false;
  choose(option);
});
upload.onchange = async () => {
  const [file] = upload.files;
  if (!file) return;
  const option = new Option(file.name, "", false, true);
  try {
    uploads.set(option, { toml: (await sendFile("/encounters/uploads?with_text=true", upload)).text });
  } catch (refusal) {
    alert.textContent = refusal.message;
    return;
  }
  picker.prepend(option);
  choose(option);
};

const asked = new URLSearchParams(location.search);
const kind = ["saved", "example"].find((one) => asked.has(one));
const value = `${kind}:${asked.get(kind)}`;
// The server may know a name that is not listed, such as a system's. If not, it says why.
const named = kind && ([...picker.options].find((option) => option.value === value) ?? picker.appendChild(new Option(asked.get(kind), value)));
if (asked.get("tool") in EXTRAS) openTool(asked.get("tool"));
followPace();
choose(named ?? firstUsable());
refresh();
