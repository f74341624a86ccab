// What was said: the sessions, the latest turns, and one session as a conversation.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, day, number } from "../core/format.js";
import { link } from "../core/route.js";
import { may } from "../core/session.js";
import { backLink, choice, finder, heading, table, tabs } from "../parts/controls.js";
import { forgetSession } from "../parts/forgetting.js";
import { memoryLink, spoken } from "../parts/memories.js";
import { PAGE_SIZE, pager } from "../parts/paging.js";
import { empty, loading, notice } from "../parts/states.js";

const VIEWS = { latest: "Latest", sessions: "Sessions" };
// The API cannot start a page at a given turn, so the one that was asked for is looked for in this many pages.
const PAGES_SEARCHED = 20;

const noTurns = () => empty("turns", "No turns here", "Messages appear as soon as they are stored.");

function conversation(turns, cited) {
  const item = (turn) => {
    const marks = turn.id === cited && { "aria-current": "true", "data-reveal": true };
    return h("li", {}, memoryLink(turn.id, { class: "row turn-row", ...marks }, spoken(turn)));
  };
  return h("ol", { class: "card rows", "aria-label": "Turns" }, turns.map(item));
}

async function pageHolding(turn, after, read) {
  const first = { after, ...(await read(after)) };
  let page = first;
  for (let searched = 1; turn && !page.items.some((item) => item.id === turn); searched++) {
    if (!page.next_cursor || searched === PAGES_SEARCHED) return { ...first, missed: true };
    page = { after: page.next_cursor, ...(await read(page.next_cursor)) };
  }
  return page;
}

function sessionPage({ user, params: { session, turn, after }, signal }) {
  const query = { user_id: user, session_id: session };
  const read = (cursor) => get("memories", { ...query, layer: "turn", cursor, limit: PAGE_SIZE }, signal);
  async function load() {
    const [about, page] = await Promise.all([get("session", query, signal), pageHolding(turn, after, read)]);
    const summary = h("p", { class: "quiet text", dir: "auto" }, about.summary ?? count(about.turn_count, "turn"));
    return [
      h(
        "div",
        { class: "subject" },
        h("div", {}, h("h2", { dir: "auto" }, session), summary),
        may.write(user) && forgetSession(user, session),
      ),
      page.missed && notice("That turn is further on in this session. ", memoryLink(turn, {}, "Open it alone")),
      page.items.length ? conversation(page.items, turn) : noTurns(),
      pager(page.after, page.next_cursor),
    ];
  }
  const back = backLink(link("turns", { user, view: "sessions" }), "All sessions");
  return [heading("Session", null, back), loading(signal, load)];
}

async function sessions({ user, params: { after }, signal }) {
  const { items, next_cursor: next } = await get(
    "sessions",
    { user_id: user, cursor: after, limit: PAGE_SIZE },
    signal,
  );
  const row = ({ session_id: session, first_at: first, last_at: last, turn_count: turns }) => [
    h("a", { class: "who", href: link("turns", { user, session }) }, h("bdi", {}, session)),
    day(first),
    day(last),
    number(turns),
  ];
  // The API pages them by id, so they can be put in order of time only when all are here.
  if (!after && !next) items.sort((one, other) => new Date(other.last_at) - new Date(one.last_at));
  const columns = ["Session", ["Began", "when minor"], ["Last turn", "when"], ["Turns", "figure"]];
  return [items.length ? table("Sessions", columns, items.map(row)) : noTurns(), pager(after, next)];
}

async function latest({ user, params: { after }, signal }) {
  const query = { user_id: user, layer: "turn", order: "newest", cursor: after, limit: PAGE_SIZE };
  const { items, next_cursor: next } = await get("memories", query, signal);
  return [items.length ? conversation(items) : noTurns(), pager(after, next)];
}

export function turnsPage(view) {
  const { user, params, signal } = view;
  if (params.session) return sessionPage(view);
  const chosen = choice(params.view, VIEWS);
  const find = finder("Search the turns", null, (q) => link("search", { user, q, layer: "turn" }));
  return [
    heading("Turns", "Every message, as it was said. All else is derived from these."),
    h("div", { class: "toolbar" }, tabs("View", "view", chosen, VIEWS), find),
    loading(signal, () => ({ latest, sessions })[chosen](view)),
  ];
}
