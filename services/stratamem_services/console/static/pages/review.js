// What the guard held back, to release or to forget.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { may } from "../core/session.js";
import { badge, heading } from "../parts/controls.js";
import { forgetMemory } from "../parts/forgetting.js";
import { memoryLink, spoken } from "../parts/memories.js";
import { PAGE_SIZE, pager } from "../parts/paging.js";
import { releaseButton, whyHeld } from "../parts/releasing.js";
import { empty, loading } from "../parts/states.js";

function entry(user, memory) {
  const why = h("div", { class: "meta" }, badge(memory.held, "warning"), whyHeld(memory));
  const actions = h(
    "div",
    { class: "actions" },
    memoryLink(memory.id, { class: "button" }, "Open"),
    releaseButton(user, memory),
    may.write(user) && forgetMemory(user, memory),
  );
  // All of it is shown, since the attempt may be anywhere in the text.
  const speaker = memory.layer === "turn" ? memory.speaker : "Note";
  const said = spoken({ ...memory, speaker, held: null }, { whole: true });
  return h("li", { class: "card held" }, h("div", { class: "turn-row" }, said), h("footer", {}, why, actions));
}

export function reviewPage({ user, params: { after }, signal }) {
  async function load() {
    const query = { user_id: user, held: true, order: "newest", cursor: after, limit: PAGE_SIZE };
    const { items, next_cursor: next } = await get("memories", query, signal);
    const list = h(
      "ul",
      { class: "stack", "aria-label": "Held memories" },
      items.map((item) => entry(user, item)),
    );
    const none = empty("review", "Nothing to review", "The guard is holding none of this user's memories.");
    return [items.length ? list : none, pager(after, next)];
  }
  const lead = "Text that seems to steer the agent is kept out of recall, facts and the persona until it is released.";
  return [heading("Review", lead), loading(signal, load)];
}
