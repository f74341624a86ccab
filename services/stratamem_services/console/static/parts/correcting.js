// The form that corrects a memory. A fact's words can change; a turn is kept as it was said.

import { memoryPath, patch } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { capital } from "../core/format.js";
import { announceChange } from "../core/session.js";
import { field, select } from "./controls.js";
import { action, toast } from "./states.js";

const KINDS = ["statement", "preference", "constraint", "decision", "event", "task", "finding", "note"];

const linesOf = (text) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

/** Otherwise its summary is only how it begins. */
export const hasOwnSummary = ({ text, summary }) =>
  !text.trim().replace(/\s+/g, " ").startsWith(summary.replace(/…$/, "").trim());

/** Whether no form in `container` has unsaved changes. One that has says so. */
export const mayLeave = (container) =>
  container.querySelector(".correction")?.dispatchEvent(new Event("leaving", { cancelable: true })) ?? true;

export function correction(user, memory, cancel) {
  const isFact = memory.layer === "fact";
  const controls = {
    text: h("textarea", { rows: 4, required: true, dir: "auto" }, memory.text),
    summary: h("input", { value: memory.summary, required: true, dir: "auto" }),
    kind: select(
      {},
      memory.kind,
      KINDS.map((kind) => [kind, capital(kind)]),
    ),
    tags: h("textarea", { rows: 2 }, memory.tags.join("\n")),
  };
  const before = Object.fromEntries(Object.entries(controls).map(([name, control]) => [name, control.value]));
  const problem = h("p", { class: "problem", role: "alert" });

  const changes = () => Object.entries(controls).filter(([name, control]) => control.value !== before[name]);

  function onleaving(event) {
    if (!changes().length) return;
    event.preventDefault();
    fill(problem, "Save or cancel your changes first.");
  }

  async function save() {
    // Only what was changed is sent, since extraction leaves alone every field that a person has set.
    const changed = changes();
    if (!changed.length) return cancel();
    const fields = changed.map(([name, { value }]) => [name, name === "tags" ? linesOf(value) : value]);
    await patch(memoryPath(memory.id), { user_id: user, ...Object.fromEntries(fields) });
    announceChange();
    toast("Saved.");
  }

  return h(
    "form",
    { class: "correction", onleaving, onsubmit: action(save, (message) => fill(problem, message)) },
    isFact && field("Text", controls.text, "Recall, scenes and the persona will use these words."),
    isFact && hasOwnSummary(memory) && field("Summary", controls.summary, "Recall shows this first."),
    isFact && field("Kind", controls.kind),
    field("Tags", controls.tags, "One on each line."),
    problem,
    h(
      "div",
      { class: "actions" },
      h("button", { class: "button primary" }, "Save"),
      h("button", { class: "button", type: "button", onclick: cancel }, "Cancel"),
    ),
  );
}
