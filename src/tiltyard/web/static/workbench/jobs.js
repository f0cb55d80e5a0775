// The job on show, with its progress or its result, and the list of recent ones.

import { call } from "../calls.js";
import { byId, make } from "../dom.js";
import { request } from "../request.js";

const JOBS = "/api/workbench/jobs";
const MILLISECONDS_BETWEEN_LOOKS = 400;
const isOver = (job) => !["waiting", "running"].includes(job.state);

let wanted = null, drawn = null, listed = "", timer = null;

function stageOf(job) {
  if (job.state === "waiting") return "Waiting for an earlier job to finish.";
  if (job.state === "running") return job.total ? `${job.stage}: ${Math.floor((100 * job.done) / job.total)}%` : `${job.stage}…`;
  if (job.state === "failed") return `This failed. ${job.error}`;
  if (job.state === "done") return "";
  return ["report", "outcomes", "publish"].includes(job.tool) ? "Cancelled." : "Cancelled. Run it again, and it will go on from where it stopped.";
}

async function draw(job) {
  byId("job").hidden = false;
  byId("job-tool").textContent = job.tool;
  byId("job-title").textContent = job.title;
  byId("working").hidden = isOver(job);
  Object.assign(byId("working").querySelector("progress"), { max: job.total || 1, value: job.done });
  if (byId("stage").textContent !== stageOf(job)) byId("stage").textContent = stageOf(job);
  if (drawn === job.id) return;
  byId("result").replaceChildren();
  drawn = null;
  if (job.state !== "done") return;
  const reply = await request(`/workbench/jobs/${job.id}`);
  const html = await reply.text();
  if (wanted !== job.id) return;
  if (!reply.ok) throw new Error(reply.statusText);
  byId("result").innerHTML = html;
  drawn = job.id;
}

function list(jobs) {
  const summary = JSON.stringify(jobs.map((job) => [job.id, job.state]));
  if (summary === listed) return;
  listed = summary;
  byId("history").hidden = jobs.length < 2;
  const items = jobs.map((job) => {
    const open = make("button", { type: "button", class: "quiet", onclick: () => show(job.id) }, job.title);
    return make("li", {}, make("span", { class: "badge" }, job.tool), open, make("span", { class: "hint" }, job.state));
  });
  byId("history").querySelector("ul").replaceChildren(...items);
}

export async function refresh() {
  let settled = false;
  try {
    const jobs = await (await request(JOBS)).json();
    const job = jobs.find((one) => one.id === wanted) ?? jobs[0];
    list(jobs);
    wanted = job?.id;
    if (job) await draw(job);
    else byId("job").hidden = true;
    settled = jobs.every(isOver);
  } catch {
    byId("stage").textContent = "The server cannot be reached. Trying again…";
  }
  clearTimeout(timer);
  if (!settled) timer = setTimeout(refresh, MILLISECONDS_BETWEEN_LOOKS);
}

export async function show(id) {
  wanted = id;
  await refresh();
  byId("job").focus();
}

byId("cancel").onclick = async () => {
  await call("POST", `${JOBS}/${wanted}/cancellation`, {});
  show(wanted);
};

byId("result").addEventListener("answered", ({ target, detail }) => {
  if (detail && "starts" in target.dataset) show(detail.id);
});
