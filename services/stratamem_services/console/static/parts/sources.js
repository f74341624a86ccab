// The turns that a memory came from, a few at a time.

import { getMemory, orNull } from "../core/api.js";
import { h } from "../core/dom.js";
import { count } from "../core/format.js";
import { link } from "../core/route.js";
import { icon } from "./icons.js";
import { spoken } from "./memories.js";
import { action } from "./states.js";

const AT_ONCE = 5;

export const inConversation = (user, turn) =>
  h(
    "a",
    { class: "onward", href: link("turns", { user, session: turn.session_id, turn: turn.id }) },
    "Show in the conversation",
    icon("next"),
  );

export async function sources(user, memory, signal) {
  if (!memory.sources.length) {
    const why = memory.kind === "note" ? "It was written directly, and comes from no turn." : "Its turns are gone.";
    return h("p", { class: "quiet" }, why);
  }
  const list = h("ul", { class: "sources" });
  const more = h("button", { class: "button" }, "Show more turns");
  const item = (turn) => h("li", { class: "turn-row" }, spoken(turn, { footer: inConversation(user, turn) }));
  let read = 0;
  async function extend() {
    const next = memory.sources.slice(read, read + AT_ONCE);
    const turns = await Promise.all(next.map((source) => orNull(getMemory(user, source.turn_id, signal))));
    const items = turns.filter(Boolean).map(item);
    list.append(...items);
    if (read) items[0]?.querySelector("a").focus();
    read += next.length;
    more.hidden = read === memory.sources.length;
  }
  more.addEventListener("click", action(extend));
  await extend();
  const unlisted = memory.source_count - memory.sources.length;
  return [list, more, unlisted > 0 && h("p", { class: "quiet" }, `It also rests on ${count(unlisted, "other turn")}.`)];
}
