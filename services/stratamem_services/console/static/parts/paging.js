// Long lists are shown a page at a time, so neither a request nor the document grows with the space.

import { h } from "../core/dom.js";
import { current, here, link } from "../core/route.js";
import { icon } from "./icons.js";

export const PAGE_SIZE = 50;

// The API's cursors only lead forward, so the way back is remembered as it is walked.
const cameFrom = new Map();

/** Links to the pages around the one that `after` gave. Null when that is the only one. */
export function pager(after, next) {
  if (!after && !next) return null;
  const { page, params } = current();
  const to = (cursor) => ({ after: cursor, memory: null, turn: null });
  const name = (cursor) => link(page, { ...Object.fromEntries(Object.entries(params).sort()), ...to(null) }) + cursor;
  if (next) cameFrom.set(name(next), after);
  const back = after && cameFrom.get(name(after));
  const step = (cursor, ...label) => h("a", { class: "button", href: here(to(cursor)) }, label);
  return h(
    "nav",
    { class: "pager", "aria-label": "Pages" },
    after && step(null, "First page"),
    back && step(back, icon("back"), "Previous"),
    next && step(next, "Next", icon("next")),
  );
}
