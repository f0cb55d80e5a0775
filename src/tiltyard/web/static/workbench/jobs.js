// The job on show, with its progress or its result, and the list of recent ones.

import { call } from "../calls.js";
import { make } from "./rows.js";

const JOBS = "/api/workbench/jobs";
const MILLISECONDS_BETWEEN_LOOKS = 400;
const part = (id) => document.getElementById(id);
const isOver = (job) => !["waiting", "running"].includes(job.state);

let wanted = null, drawn = null, listed = "", timer = null;

function stageOf(job) {
  if (job.state === "waiting") return "Waiting for an earlier job to finish.";
  if (job.state === "running") return job.total ? `${job.stage}: ${Math.floor((100 * job.done) / job.total)}%` : `${job.stage}…`;
  if (job.state === "failed") return `This failed. ${job.error}`;
  if (job.state === "done") return "";
  return job.tool === "report" ? "Cancelled." : "Cancelled. Run it again, and it will go on from where it stopped.";
}

async function draw(job) {
  part("job").hidden = false;
  part("job-tool").textContent = job.tool;
  part("job-title").textContent = job.title;
  part("working").hidden = isOver(job);
  Object.assign(part("working").querySelector("progress"), { max: job.total || 1, value: job.done });
  if (part("stage").textContent !== stageOf(job)) part("stage").textContent = stageOf(job);
  if (drawn === job.id) return;
  part("result").replaceChildren();
  drawn = null;
  if (job.state !== "done") return;
  const reply = await fetch(`/workbench/jobs/${job.id}`);
  const html = await reply.text();
  if (wanted !== job.id) return;
  if (!reply.ok) throw new Error(reply.statusText);
  part("result").innerHTML = html;
  drawn = job.id;
}

function list(jobs) {
  const summary = JSON.stringify(jobs.map((job) => [job.id, job.state]));
  if (summary === listed) return;
  listed = summary;
  part("history").hidden = jobs.length < 2;
  const items = jobs.map((job) => {
    const open = make("button", { type: "button", className: "quiet", onclick: () => show(job.id) }, job.title);
    return make("li", {}, make("span", { className: "badge" }, job.tool), open, make("span", { className: "hint" }, job.state));
  });
  part("history").querySelector("ul").replaceChildren(...items);
}

export async function refresh() {
  let settled = false;
  try {
    const jobs = await (await fetch(JOBS)).json();
    const job = jobs.find((one) => one.id === wanted) ?? jobs[0];
    list(jobs);
    wanted = job?.id;
    if (job) await draw(job);
    else part("job").hidden = true;
    settled = jobs.every(isOver);
  } catch {
    part("stage").textContent = "The server cannot be reached. Trying again…";
  }
  clearTimeout(timer);
  if (!settled) timer = setTimeout(refresh, MILLISECONDS_BETWEEN_LOOKS);
}

export async function show(id) {
  wanted = id;
  await refresh();
  part("job").focus();
}

part("cancel").onclick = async () => {
  await call("POST", `${JOBS}/${wanted}/cancellation`, {});
  show(wanted);
};

part("result").addEventListener("answered", ({ target, detail }) => {
  if (detail && "saves" in target.dataset) Object.assign(target, { textContent: "Saved", disabled: true });
});
