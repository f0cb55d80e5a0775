// Choosing an action, from the menu or on the board. engine/markup.py lists the attributes.
//
// A mouse or the keyboard previews an action by resting on it. A finger cannot rest, so where there
// is something to preview, its first tap previews and its second acts.

import { call } from "./calls.js";

const ARROWS = { ArrowUp: [0, -1], ArrowRight: [1, 0], ArrowDown: [0, 1], ArrowLeft: [-1, 0] };

const all = (selector) => [...document.querySelectorAll(selector)];
const one = (selector) => document.querySelector(selector);

let prompt = null;
let descriptions = new Map();
let spelled = [];
let considered = null;
let beside = "";
let byFinger = false;
let promptAtLastClick = null;

/** To be called whenever the board or the menu has been redrawn. */
export function redrawn() {
  const id = one("[data-prompt]")?.dataset.prompt ?? null;
  descriptions = new Map(all("#turn [data-action]").map((button) => [button.dataset.action, ""]));
  for (const { dataset } of all("[data-group]")) {
    for (const [description, endings] of Object.entries(JSON.parse(dataset.endings))) {
      for (const ending of endings) descriptions.set(`${dataset.group} ${ending}`.trim(), description);
    }
  }
  if (id !== prompt) [prompt, spelled, considered] = [id, opening(), null];
  show();
}

function opening() {
  const word = one("[data-opening]")?.dataset.opening;
  return word ? [word] : [];
}

function show() {
  for (const element of all("[data-after]")) {
    const wanted = element.dataset.after.split(" ");
    const fits = wanted.length === spelled.length && wanted.every((word, at) => ["*", spelled[at]].includes(word));
    element.classList.toggle("open", fits);
  }
  for (const element of all("[data-beside]")) element.setAttribute("transform", beside);
  for (const button of all("[data-group]")) button.ariaPressed = button.dataset.group === spelled[0];
  // One stop for Tab among the words on the board. The arrow keys reach the rest.
  const words = openWords();
  for (const word of words) word.tabIndex = -1;
  if (words.length) (words.find((word) => word === document.activeElement) ?? words[words.length >> 1]).tabIndex = 0;
  showList();
  showConsidered();
}

const openWords = () => all("[data-after].open [data-word]");

function showList() {
  const list = one("#spelled");
  if (!list) return;
  const start = `${spelled.join(" ")} `;
  const actions = [...descriptions.keys()].filter((action) => action.startsWith(start));
  if (actions.join() !== [...list.options].map((option) => option.value).join()) {
    list.replaceChildren(...actions.map((action) => new Option(action, action)));
  }
  if (actions.includes(considered)) list.value = considered;
  list.form.hidden = !actions.length;
}

function showConsidered() {
  for (const element of all("[data-preview]")) {
    element.classList.toggle("considered", previews(element, considered));
  }
  for (const element of all("[data-action], [data-after].open [data-word]")) {
    element.classList.toggle("considered", considered !== null && actionOf(element) === considered);
  }
  const note = one("#considering");
  if (!note) return;
  const action = descriptions.get(considered) ? considered : one("#spelled")?.value;
  const words = descriptions.get(action) && `${action}: ${descriptions.get(action)}.`;
  note.textContent = [words, byFinger && considered && "Tap it again to confirm."].filter(Boolean).join(" ");
}

const previews = (element, action) => element.dataset.preview.split("\n").includes(action);

function actionOf(element) {
  const action = element?.dataset.action ?? (element && [...spelled, element.dataset.word].join(" "));
  return descriptions.has(action) ? action : null;
}

function consider(action) {
  if (action === considered) return;
  considered = action;
  showConsidered();
}

function spell(words) {
  [spelled, considered] = [words, null];
  show();
}

function take(action, from) {
  call("POST", one("[data-prompt]").dataset.answers, { prompt, action }, from);
}

function press(element) {
  const action = actionOf(element);
  if (action === null) {
    if (!element.dataset.word) return;
    beside = element.getAttribute("transform") ?? "";
    const byKey = element.matches(":focus-visible");
    spell([...spelled, element.dataset.word]);
    if (byKey) openWords()[0]?.focus();
    return;
  }
  const worthALook = element.closest("#board") || all("[data-preview]").some((each) => previews(each, action));
  if (byFinger && worthALook && considered !== action) consider(action);
  else take(action, element);
}

/** Focus the word on the board that lies nearest in a direction. */
function stepTowards(from, [across, down]) {
  const centre = (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
  };
  const [x, y] = centre(from);
  const costs = openWords().map((word) => {
    const [wordX, wordY] = centre(word);
    const ahead = (wordX - x) * across + (wordY - y) * down;
    const aside = Math.abs((wordX - x) * down + (wordY - y) * across);
    return { word, cost: ahead > 1 ? ahead + 3 * aside : Infinity };
  });
  const [nearest] = costs.filter(({ cost }) => cost < Infinity).sort((a, b) => a.cost - b.cost);
  nearest?.word.focus();
}

const choosable = (event) => event.target.closest?.("[data-action], [data-word]") ?? null;

document.addEventListener("pointerdown", (event) => (byFinger = event.pointerType === "touch"));
document.addEventListener("pointerover", (event) => {
  if (event.pointerType === "touch") return;
  byFinger = false;
  consider(actionOf(choosable(event)));
});
document.addEventListener("focusin", (event) => {
  if (!byFinger && choosable(event)) consider(actionOf(choosable(event)));
});

document.addEventListener("click", (event) => {
  // The next prompt can arrive between the two clicks of a double click.
  if (event.detail > 1 && prompt !== promptAtLastClick) return;
  promptAtLastClick = prompt;
  const group = event.target.closest("[data-group]");
  if (group) {
    spell([group.dataset.group]);
    if (event.detail === 0) (one("[data-word][tabindex='0']:is(.open *)") ?? one("#spelled")).focus();
  } else if (choosable(event)) press(choosable(event));
  else if (event.target.closest("[data-pan]")) spell(spelled.slice(0, 1));
});

document.addEventListener("change", (event) => event.target.id === "spelled" && consider(event.target.value));
document.addEventListener("submit", (event) => {
  if (event.target !== one("#spelled")?.form) return;
  event.preventDefault();
  take(one("#spelled").value, event.target);
});

document.addEventListener("keydown", (event) => {
  byFinger = false;
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || target.closest("input, select, textarea, dialog")) return;
  const word = target.closest("[data-word]");
  if (event.repeat && !(key in ARROWS)) {
    if (choosable(event) && key === "Enter") event.preventDefault();
  } else if (word && key in ARROWS) {
    event.preventDefault();
    stepTowards(word, ARROWS[key]);
  } else if (word && (key === "Enter" || key === " ")) {
    event.preventDefault();
    press(word);
  } else if (key === "Escape" && spelled.length > 1) {
    const last = spelled.at(-1);
    spell(spelled.slice(0, -1));
    openWords().find((each) => each.dataset.word === last)?.focus();
  } else if (/^[1-9]$/.test(key)) {
    one(`#turn [aria-keyshortcuts="${key}"]`)?.click();
  }
});
