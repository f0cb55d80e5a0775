// Redraws an element from new HTML, keeping the nodes that stay. That keeps focus, scrolling,
// half-typed text and open details, and lets CSS move a token from where it was.

export function morph(element, html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  morphChildren(element, template.content);
}

const alike = (old, wanted) => old.nodeName === wanted.nodeName && (old.id ?? "") === (wanted.id ?? "");

function morphChildren(parent, model) {
  const ids = new Set([...model.children].map((child) => child.id));
  const known = new Map();
  for (const child of [...parent.children].filter((one) => one.id)) {
    if (ids.has(child.id)) known.set(child.id, child);
    else child.remove();
  }
  let cursor = parent.firstChild;
  for (const wanted of [...model.childNodes]) {
    const old = wanted.id ? known.get(wanted.id) : cursor;
    if (!old || !alike(old, wanted)) {
      parent.insertBefore(wanted, cursor);
      continue;
    }
    // Moving a node would blur it, so what stands in its way goes instead, or goes after it.
    while (cursor !== old) {
      const obstacle = cursor;
      cursor = cursor.nextSibling;
      if (obstacle.id) parent.append(obstacle);
      else obstacle.remove();
    }
    cursor = old.nextSibling;
    morphNode(old, wanted);
  }
  while (cursor) {
    const spare = cursor;
    cursor = cursor.nextSibling;
    spare.remove();
  }
}

function morphNode(old, wanted) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== wanted.nodeValue) old.nodeValue = wanted.nodeValue;
    return;
  }
  if (old.hasAttribute("data-scripted") && wanted.hasAttribute("data-scripted")) return;
  const changedByServer = ["value", "checked", "selected"].some(
    (name) => old.getAttribute(name) !== wanted.getAttribute(name),
  );
  for (const name of old.getAttributeNames()) {
    if (name !== "open" && !wanted.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  if (changedByServer && old.nodeName === "INPUT") {
    old.value = old.defaultValue;
    old.checked = old.defaultChecked;
  }
  if (changedByServer && old.nodeName === "OPTION") old.selected = old.defaultSelected;
  morphChildren(old, wanted);
}
