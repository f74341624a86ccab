// One entity's neighbourhood: drawn, and again as a table and lists.

import { get, orNull } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, day, number } from "../core/format.js";
import { go, link } from "../core/route.js";
import { badge, finder, heading, table } from "../parts/controls.js";
import { drawing, familyOf, inWords, MOST_DRAWN, ties } from "../parts/drawing.js";
import { memoryLink, memoryList } from "../parts/memories.js";
import { empty, loading } from "../parts/states.js";

const ENTITIES_READ = 200;
const MOST_CHIPS = 30;
const MOST_FACTS = 50;

function chips(title, entities, addressOf) {
  const chip = ({ name, type, fact_count: facts }) => {
    const attributes = { class: `chip entity ${familyOf(type)}`, href: addressOf(name) };
    return h("li", {}, h("a", attributes, h("bdi", {}, name), " ", h("small", {}, number(facts))));
  };
  const list = h("ul", { class: "chips", "aria-label": title }, entities.slice(0, MOST_CHIPS).map(chip));
  return entities.length > 0 && h("section", {}, h("h2", {}, title), list);
}

function relationTable({ entity, neighbours, relations }, addressOf) {
  const known = new Set(neighbours.map((neighbour) => neighbour.name));
  const end = (name) =>
    h(known.has(name) ? "a" : "bdi", { href: known.has(name) && addressOf(name), dir: "auto" }, name);
  const row = (one) => [
    end(one.subject),
    inWords(one.predicate),
    end(one.object),
    one.valid_to ? [`${day(one.valid_from)} to ${day(one.valid_to)} `, badge("Ended")] : `Since ${day(one.valid_from)}`,
    memoryLink(
      one.fact_ids[0],
      { "aria-label": `Fact: ${one.subject} ${inWords(one.predicate)} ${one.object}` },
      "Fact",
    ),
  ];
  const columns = ["Subject", "Relation", "Object", ["When", "when"], ["Source", "figure"]];
  const whole = table(`Relations of ${entity.name}`, columns, relations.map(row));
  return relations.length > 0 && h("section", {}, h("h2", {}, "Relations"), whole);
}

function neighbourhood(graph, addressOf) {
  const { entity, facts } = graph;
  const tied = ties(graph);
  const aliases = entity.aliases.length > 0 && h("span", {}, "Also ", h("bdi", {}, entity.aliases.join(", ")));
  const about = [badge(entity.type), h("span", {}, count(entity.fact_count, "fact")), aliases];
  const key = (kind, text) => h("span", { class: `key ${kind}` }, text);
  const figure = h(
    "figure",
    { class: "card" },
    h("div", { class: "card-head" }, h("h2", { dir: "auto" }, entity.name), h("div", { class: "meta" }, about)),
    h("div", { class: "canvas" }, drawing(entity, tied, addressOf)),
    h(
      "figcaption",
      { class: "meta" },
      [key("active", "Holds"), key("superseded", "Ended"), key("beside", "Named together")],
      graph.truncated && h("span", {}, `From the ${facts.length} facts that matter most`),
    ),
  );
  return [
    figure,
    chips(
      "More neighbours",
      tied.slice(MOST_DRAWN).map((tie) => tie.neighbour),
      addressOf,
    ),
    relationTable(graph, addressOf),
  ];
}

function dayPicker(value, addressOf) {
  const input = h("input", { type: "date", value, "data-key": "as-of" });
  function onsubmit(event) {
    event.preventDefault();
    go(addressOf(input.value));
  }
  const show = h("button", { class: "button", "data-key": "show" }, "Show");
  return h("form", { class: "actions", onsubmit }, h("label", { class: "inline" }, "As of (UTC)", input), show);
}

export function graphPage({ user, params, signal }) {
  const addressOf = (entity, asOf = params.as_of) => link("graph", { user, entity, as_of: asOf });
  const around = (entity) =>
    orNull(get("graph", { user_id: user, entity, as_of: params.as_of, limit: MOST_FACTS }, signal));
  async function load() {
    const listing = get("entities", { user_id: user, limit: ENTITIES_READ }, signal);
    const [{ items }, named] = await Promise.all([listing, around(params.entity ?? "User")]);
    const entities = items.sort((one, other) => other.fact_count - one.fact_count);
    const graph = named ?? (!params.entity && entities.length > 0 && (await around(entities[0].name)));
    const none = params.entity
      ? empty("search", "No such entity", "Give a whole name or an alias, in any letter case.")
      : empty("graph", "No entities yet", "People, places and things appear here once a fact names them.");
    const near = new Set(graph ? [graph.entity, ...graph.neighbours].map((entity) => entity.name) : []);
    const others = chips(
      "Other entities",
      entities.filter((entity) => !near.has(entity.name)),
      addressOf,
    );
    if (!graph) return [none, others];
    const facts = graph.facts.length > 0 && h("section", {}, h("h2", {}, "Facts"), memoryList("Facts", graph.facts));
    return [neighbourhood(graph, addressOf), others, facts];
  }
  return [
    heading("Graph", "The people, places and things that facts name, and how they are related."),
    h(
      "div",
      { class: "toolbar" },
      finder("Go to an entity", null, addressOf),
      dayPicker(params.as_of, (asOf) => addressOf(params.entity, asOf)),
    ),
    loading(signal, load),
  ];
}
