import { call } from "../calls.js";

document.addEventListener("answered", ({ target, detail }) => {
  if (detail && "invites" in target.dataset) location.assign(`/t/${detail.table}#seats`);
});

const panel = document.getElementById("odds");
if (panel) {
  const [figure, ask, basis] = ["b", "button", ".hint"].map((part) => panel.querySelector(part));
  const weigh = async (quick) => {
    ask.hidden = true;
    basis.textContent = "Weighing the road ahead…";
    const odds = await call("GET", `${panel.dataset.address}?quick=${quick}`);
    ask.hidden = Boolean(odds);
    figure.textContent = odds?.figure ?? "";
    basis.textContent = odds?.basis ?? "";
  };
  ask.addEventListener("click", () => weigh(false));
  if ("unasked" in panel.dataset) weigh(true);
}
