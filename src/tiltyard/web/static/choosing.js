// Choosing an action, from the menu or on the board. engine/markup.py lists the attributes.
//
// A mouse or the keyboard previews an action by resting on it. A finger cannot rest, so where there
// is something to preview, its first tap previews. A second tap acts, as does the button that appears.
// A long press previews any action.

import { call } from "./calls.js";
import { all, one } from "./dom.js";
import { preview } from "./previews.js";
import { ARROWS } from "./squares.js";
import { shieldAfter } from "./taps.js";

const MILLISECONDS_OF_LONG_PRESS = 450;

let prompt = null;
let descriptions = new Map();
let spelled = [];
let considered = null;
let byFinger = false;
let holding = null;
let wasHeld = false;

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
  showPictures();
  show();
}

function showPictures() {
  const pictures = new Map(all("#board [data-picture]").map((picture) => [picture.dataset.picture, picture]));
  for (const button of all("#actions [data-action]")) {
    const picture = pictures.get(button.dataset.action);
    if (!picture || button.querySelector("[data-picture]")) continue;
    const hint = button.querySelector(".hint");
    hint.textContent = hint.textContent.replace(`; ${picture.getAttribute("aria-label")}`, "");
    button.append(picture.cloneNode(true));
  }
}

function opening() {
  const word = one("[data-opening]")?.dataset.opening;
  return word ? [word] : [];
}

function show() {
  for (const button of all("[data-group]")) button.ariaPressed = button.dataset.group === spelled[0];
  showList();
  showConsidered();
}

/** Open the parts of the board that follow these words. */
function showWords(words) {
  for (const element of all("[data-after]")) {
    const fits = element.dataset.after.split(" ").every((word, at) => at < words.length && ["*", words[at]].includes(word));
    const isAside = Boolean(words.length) && element.dataset.also === words[0];
    element.classList.toggle("open", fits || isAside);
    element.classList.toggle("aside", isAside);
  }
  const last = wordsAt(words.length - 1).find((word) => word.dataset.word === words.at(-1));
  for (const element of all("[data-beside]")) element.setAttribute("transform", last?.getAttribute("transform") ?? "");
  // One stop for Tab among the words on the board. The arrow keys reach the rest.
  const next = wordsAt(words.length);
  const stop = next.find((word) => word === document.activeElement) ?? next[next.length >> 1];
  for (const word of all("[data-word]")) word.tabIndex = word === stop ? 0 : -1;
}

const before = (word) => word.closest("[data-after]").dataset.after.split(" ");
const depthOf = (word) => before(word).length;
const wordsAt = (depth) => all("[data-after].open:not(.aside) [data-word]").filter((word) => depthOf(word) === depth);
const spelledWith = (word, words = spelled) => [...before(word).map((each, at) => (each === "*" ? words[at] : each)), word.dataset.word];

function showList() {
  const list = one("#spelled");
  if (!list) return;
  const start = `${spelled.join(" ")} `;
  const actions = [...descriptions.keys()].filter((action) => action.startsWith(start));
  if (actions.join() !== [...list.options].map((option) => option.value).join()) {
    list.replaceChildren(...actions.map((action) => new Option(action, action)));
  }
  if (actions.includes(considered)) list.value = considered;
  list.parentElement.hidden = !actions.length;
}

function showConsidered() {
  // A plan picked in the menu shows on the board as if it had been spelled there.
  const words = descriptions.get(considered) ? considered.split(" ").slice(0, -1) : spelled;
  showWords(words);
  for (const element of all("[data-preview]")) {
    element.classList.toggle("considered", previews(element, considered));
  }
  for (const element of all("[data-action], [data-after].open [data-word]")) {
    element.classList.toggle("considered", considered !== null && actionOf(element, words) === considered);
  }
  const about = [inFull(considered), preview(considered, showConsidered)].filter(Boolean).join(" → ");
  const note = one("#considering");
  if (!note) return;
  note.textContent = about && `${considered}${inFull(considered) ? ":" : " →"} ${about}.`;
  const textContent = `Confirm ${considered}${about && ` (${about})`}`;
  Object.assign(one("#confirm"), { hidden: !(byFinger && considered), textContent });
}

/** An action's description, if its button has no room for it or it has no button. */
function inFull(action) {
  const button = all(".groups + #actions [data-action]").find((each) => each.dataset.action === action);
  return descriptions.get(action) || (button?.dataset.about ?? "");
}

const previews = (element, action) => element.dataset.preview.split("\n").includes(action);

function actionOf(element, words = spelled) {
  const action = element?.dataset.action ?? (element && spelledWith(element, words).join(" "));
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

function take(action, event) {
  shieldAfter(event);
  call("POST", one("[data-prompt]").dataset.answers, { prompt, action }, event.target);
}

function planFor(seat, event) {
  shieldAfter(event);
  call("PUT", `/api/tables/${one("#fight").dataset.table}/focus`, { seat: Number(seat) });
}

function press(element, event) {
  if (element.dataset.word && descriptions.get(considered)) spelled = considered.split(" ").slice(0, -1);
  const action = actionOf(element);
  if (action === null) {
    if (!element.dataset.word) return;
    const byKey = element.matches(":focus-visible");
    spell(spelledWith(element));
    if (byKey) wordsAt(spelled.length)[0]?.focus();
    return;
  }
  const worthALook =
    element.closest("#board") || descriptions.get(action) || all("[data-preview]").some((each) => previews(each, action));
  if (byFinger && worthALook && considered !== action) consider(action);
  else take(action, event);
}

/** Focus the word on the board that lies nearest in a direction. */
function stepTowards(from, [across, down]) {
  const centre = (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
  };
  const [x, y] = centre(from);
  const costs = wordsAt(depthOf(from)).map((word) => {
    const [wordX, wordY] = centre(word);
    const ahead = (wordX - x) * across + (wordY - y) * down;
    const aside = Math.abs((wordX - x) * down + (wordY - y) * across);
    return { word, cost: ahead > 1 ? ahead + 3 * aside : Infinity };
  });
  const [nearest] = costs.filter(({ cost }) => cost < Infinity).sort((a, b) => a.cost - b.cost);
  nearest?.word.focus();
}

const choosable = (event) => event.target.closest?.("[data-action], [data-word]") ?? null;

document.addEventListener("pointerdown", (event) => {
  [byFinger, wasHeld] = [event.pointerType === "touch", false];
  const action = byFinger && actionOf(event.target.closest?.("#turn [data-action]"));
  const hold = () => {
    wasHeld = true;
    consider(action);
  };
  clearTimeout(holding);
  if (action) holding = setTimeout(hold, MILLISECONDS_OF_LONG_PRESS);
});
for (const kind of ["pointerup", "pointercancel"]) document.addEventListener(kind, () => clearTimeout(holding));
document.addEventListener("pointerover", (event) => {
  if (event.pointerType === "touch") return;
  byFinger = false;
  if (event.target.id !== "confirm") consider(actionOf(choosable(event)));
});
document.addEventListener("focusin", (event) => {
  if (event.target.id === "spelled") consider(event.target.value);
  else if (!byFinger && choosable(event)) consider(actionOf(choosable(event)));
});

document.addEventListener("click", (event) => {
  if (wasHeld && event.detail) return;
  const group = event.target.closest("[data-group]");
  if (group) {
    spell([group.dataset.group]);
    if (event.detail === 0) (one("[data-word][tabindex='0']") ?? one("#spelled")).focus();
  } else if (event.target.id === "confirm") take(considered, event);
  else if (event.target.matches("#spelling button")) take(one("#spelled").value, event);
  else if (choosable(event)) press(choosable(event), event);
  else if (event.target.closest("[data-plan]")) planFor(event.target.closest("[data-plan]").dataset.plan, event);
  else if (event.target.closest("[data-pan]") && !event.target.closest("[data-beside]")) spell(spelled.slice(0, 1));
});

document.addEventListener("change", (event) => event.target.id === "spelled" && consider(event.target.value));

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
    press(word, event);
  } else if (key === "Escape" && spelled.length > 1) {
    const last = spelled.at(-1);
    spell(spelled.slice(0, -1));
    wordsAt(spelled.length).find((each) => each.dataset.word === last)?.focus();
  } else if (/^[1-9]$/.test(key) && one("#turn").checkVisibility()) {
    one(`#turn [aria-keyshortcuts="${key}"]`)?.click();
  }
});
