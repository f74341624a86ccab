// Finds memories by the ranking that recall uses.

import { search } from "../core/api.js";
import { h } from "../core/dom.js";
import { count } from "../core/format.js";
import { here } from "../core/route.js";
import { choice, finder, heading, tabs } from "../parts/controls.js";
import { memoryList } from "../parts/memories.js";
import { PAGE_SIZE } from "../parts/paging.js";
import { degraded, empty, loading } from "../parts/states.js";

const LAYERS = { all: "Everything", fact: "Facts", turn: "Turns", scene: "Scenes" };

export function searchPage({ user, params, signal }) {
  const layer = choice(params.layer, LAYERS);
  async function load() {
    // Never the persona, whose facts recall would leave out of the hits.
    const layers = layer === "all" ? ["fact", "turn", "scene"] : [layer];
    const found = await search(user, params.q, { layers, limit: PAGE_SIZE }, signal);
    const { length } = found.hits;
    const total = length === PAGE_SIZE ? `The best ${length} results` : count(length, "result");
    return [
      degraded(found.degraded),
      length
        ? [h("p", { class: "quiet", role: "status" }, total), memoryList("Results", found.hits)]
        : empty("search", "Nothing found", "Try other words. Superseded and held memories are not searched."),
    ];
  }
  const find = finder("Search this memory", params.q, (q) => here({ q, memory: null }));
  return [
    heading("Search", "Find a memory by its words or its meaning, then open it to correct or forget it."),
    h("div", { class: "toolbar" }, find, tabs("Layer", "layer", layer, LAYERS)),
    params.q
      ? loading(signal, load)
      : empty("search", "What are you looking for?", "Type a few words and press Enter."),
  ];
}
