// The work of taking turns through the layers. The list keeps itself current.

import { get, post } from "../core/api.js";
import { fill, h, refocus } from "../core/dom.js";
import { capital, localMoment, number } from "../core/format.js";
import { link } from "../core/route.js";
import { announceChange, may } from "../core/session.js";
import { badge, choice, heading, table, tabs } from "../parts/controls.js";
import { PAGE_SIZE, pager } from "../parts/paging.js";
import { action, empty, failure, skeleton, toast } from "../parts/states.js";

const POLL_MILLISECONDS = 2000;
const TONES = { done: "good", failed: "bad", running: "busy" };
const NONE = {
  recent: ["No jobs yet", "Each request that stores turns starts one."],
  open: ["Nothing is waiting", "Every stored turn has been through the layers."],
  failed: ["No job has failed", "One that does is listed here with its cause, and can be retried."],
};

function retryButton(job) {
  async function retry() {
    await post(`jobs/${encodeURIComponent(job.id)}/retry`, { user_id: job.user_id });
    announceChange();
    toast("The job is queued again.");
  }
  const attributes = { class: "button", "data-key": job.id, "aria-label": `Retry ${job.id}`, onclick: action(retry) };
  return job.status === "failed" && may.write(job.user_id) && h("button", attributes, "Retry");
}

function jobTable(jobs, withUsers) {
  const owner = ({ id, user_id: user }) =>
    h("a", { href: link("jobs", { user }), "data-key": `user-${id}`, dir: "auto" }, user);
  const row = (job) => [
    [
      h("code", {}, job.id),
      job.error && h("p", { class: "problem" }, job.error),
      job.warnings.map((warning) => h("p", { class: "quiet" }, warning)),
    ],
    ...(withUsers ? [owner(job)] : []),
    job.created_at && localMoment(job.created_at),
    number(job.turns),
    h("div", { class: "actions" }, retryButton(job), badge(capital(job.status), TONES[job.status])),
  ];
  const columns = [
    "Job",
    ...(withUsers ? ["User"] : []),
    ["Started", "when minor"],
    ["Turns", "figure"],
    ["Status", "figure"],
  ];
  return table("Jobs", columns, jobs.map(row));
}

function watched(query, signal) {
  const element = h("div", { class: "region", "aria-busy": "true" }, skeleton());
  let [shown, timer] = [null, null];
  const listing = ({ items, next_cursor: next }) => [
    items.length ? jobTable(items, !query.user_id) : empty("jobs", ...NONE[query.status]),
    pager(query.cursor, next),
  ];
  async function poll() {
    clearTimeout(timer);
    if (!document.hidden || !shown) {
      const answer = await get("jobs", query, signal).catch((error) => error);
      if (signal.aborted) return;
      const failed = answer instanceof Error;
      // Redrawn only when it differs, so that the focus and a selection stay where they are.
      const state = failed ? answer.message : JSON.stringify(answer);
      if (state !== shown) {
        const focused = element.contains(document.activeElement) && document.activeElement;
        fill(element, failed ? failure(answer, poll) : listing(answer)).removeAttribute("aria-busy");
        if (focused) refocus(focused.dataset.key);
      }
      shown = state;
    }
    clearTimeout(timer);
    timer = setTimeout(poll, POLL_MILLISECONDS);
  }
  signal.addEventListener("abort", () => clearTimeout(timer));
  poll();
  return element;
}

export function jobsPage({ user, params, signal }) {
  const statuses = { ...(user && { recent: "Recent" }), open: "In progress", failed: "Failed" };
  const status = choice(params.status, statuses);
  const everyone = user && may.seeTenant() && h("a", { class: "button", href: link("jobs") }, "Show all users");
  return [
    heading("Jobs", `The work of taking ${user ? "this user's" : "every user's"} turns through the layers.`, everyone),
    h("div", { class: "toolbar" }, tabs("Status", "status", status, statuses), h("span", { class: "live" }, "Live")),
    watched({ user_id: user, status, cursor: params.after, limit: PAGE_SIZE }, signal),
  ];
}
