// Facts and notes, newest first.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { link } from "../core/route.js";
import { choice, finder, heading, tabs } from "../parts/controls.js";
import { memoryList } from "../parts/memories.js";
import { PAGE_SIZE, pager } from "../parts/paging.js";
import { empty, loading } from "../parts/states.js";

const STATUSES = { active: "Current", superseded: "Superseded", all: "All" };

export function factsPage({ user, params, signal }) {
  const status = choice(params.status, STATUSES);
  async function load() {
    const query = { user_id: user, layer: "fact", status, order: "newest", cursor: params.after, limit: PAGE_SIZE };
    const { items, next_cursor: next } = await get("memories", query, signal);
    const none =
      status === "superseded"
        ? empty("facts", "Nothing is superseded", "A fact moves here when a later one contradicts it.")
        : empty("facts", "No facts here", "They are drawn from turns, a few seconds after those are stored.");
    return [items.length ? memoryList("Facts", items) : none, pager(params.after, next)];
  }
  const find = finder("Search the facts", null, (q) => link("search", { user, q, layer: "fact" }));
  return [
    heading("Facts", "What was learned, one sentence at a time. The newest come first."),
    h("div", { class: "toolbar" }, tabs("Status", "status", status, STATUSES), find),
    loading(signal, load),
  ];
}
