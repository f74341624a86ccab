// A fact's history: what it replaced, each change to it, and what replaced it.

import { get, getMemory, orNull } from "../core/api.js";
import { h } from "../core/dom.js";
import { capital, day, localMoment, sentence, shorten } from "../core/format.js";
import { excerpt, memoryLink } from "./memories.js";

const MOST_LINKS = 10;
// A fact names only its successor, so its predecessors are looked for among this many superseded ones.
const SEARCHED = 500;

async function predecessors(user, fact, signal) {
  const query = { user_id: user, layer: "fact", status: "superseded", order: "newest", limit: SEARCHED };
  const { items } = await get("memories", query, signal);
  const chain = new Set([fact.id]);
  for (const id of chain) {
    for (const item of items) if (item.superseded_by === id && chain.size <= MOST_LINKS) chain.add(item.id);
  }
  const earlier = items.filter((item) => item.id !== fact.id && chain.has(item.id));
  return earlier.sort((one, other) => new Date(one.valid_from) - new Date(other.valid_from));
}

async function successors(user, fact, signal) {
  const chain = [];
  for (let last = fact; last?.superseded_by && chain.length < MOST_LINKS;) {
    last = await orNull(getMemory(user, last.superseded_by, signal));
    if (last) chain.push(last);
  }
  return chain;
}

function period(fact) {
  const from = day(fact.valid_from ?? fact.at);
  return fact.valid_to ? `${from} to ${day(fact.valid_to)}` : `Since ${from}`;
}

const step = (change, memory) =>
  h(
    "li",
    {},
    h("div", { class: "meta" }, h("b", {}, capital(change.action)), h("time", {}, localMoment(change.at))),
    h("p", { class: "quiet" }, sentence(change.reason)),
    change.text && change.text !== memory.text && h("p", { class: "text", dir: "auto" }, shorten(change.text, 400)),
  );

export const changes = (memory) =>
  h(
    "ol",
    { class: "changes", "aria-label": "Changes" },
    memory.history.map((change) => step(change, memory)),
  );

export async function timeline(user, fact, signal) {
  const [before, after] = await Promise.all([predecessors(user, fact, signal), successors(user, fact, signal)]);
  const entry = (one) =>
    h(
      "li",
      { class: one.status, "aria-current": one === fact && "true" },
      h("div", { class: "meta" }, period(one)),
      one === fact
        ? [h("p", { class: "text", dir: "auto" }, excerpt(one)), changes(one)]
        : memoryLink(one.id, { class: "text", dir: "auto" }, excerpt(one)),
    );
  return h("ol", { class: "timeline", "aria-label": "Timeline" }, [...before, fact, ...after].map(entry));
}
