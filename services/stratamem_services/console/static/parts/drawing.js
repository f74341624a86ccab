// Draws an entity's neighbourhood. Each neighbour has a row to itself, left or right, so no labels can overlap.

import { svg } from "../core/dom.js";
import { initial, shorten } from "../core/format.js";

export const MOST_DRAWN = 20;
const WIDTH = 860;
const ROW = 46;
const REACH = 250;
const BEND = 48;
const RUN = 104;
const NARROW = { left: -54, width: 400, reach: 170 };
const CENTRE_RADIUS = 30;
const FAMILIES = {
  people: ["person", "animal"],
  places: ["place", "organization", "event"],
  pursuits: ["activity", "project", "work", "technology", "occupation", "genre", "language"],
  health: ["food", "diet", "condition", "substance"],
};

export const familyOf = (type) => Object.keys(FAMILIES).find((name) => FAMILIES[name].includes(type)) ?? "things";
export const inWords = (predicate) => predicate.replaceAll("_", " ");

/** The neighbours with their relations to the entity: those that have one first, then the most mentioned. */
export function ties({ entity, neighbours, relations }) {
  const between = (name) => (one) =>
    (one.subject === entity.name && one.object === name) || (one.object === entity.name && one.subject === name);
  const tied = neighbours.map((neighbour) => ({ neighbour, relations: relations.filter(between(neighbour.name)) }));
  const related = (tie) => Math.sign(tie.relations.length);
  return tied.sort((a, b) => related(b) - related(a) || b.neighbour.fact_count - a.neighbour.fact_count);
}

// A Chinese character is about as wide as two Latin ones.
const fitted = (text, most) => shorten(text, /[\u2e80-\ud7ff]/.test(text) ? Math.ceil(most / 2) : most);

function spoke({ neighbour, relations }, side, x, y, addressOf) {
  const relation = relations.find((one) => one.status === "active") ?? relations[0];
  const knee = x - side * RUN;
  const path = `M0 0C${knee / 2} 0 ${knee / 2} ${y} ${knee} ${y}H${x}`;
  // The arrowhead points from the relation's subject to its object.
  const pointing = relation?.object === neighbour.name ? side : -side;
  const tip = x - side * (pointing === side ? 12 : 18);
  const label = { x: x - side * 24, y: y - 6, "text-anchor": side > 0 ? "end" : "start" };
  const name = { x: x + side * 15, "text-anchor": side > 0 ? "start" : "end" };
  const tie = relation ? `${inWords(relation.predicate)}${relation.valid_to ? ", ended" : ""}` : "named together";
  return svg(
    "g",
    { class: `spoke ${relation?.status ?? "beside"}` },
    svg("path", { class: "edge", d: path }),
    relation &&
      svg("path", { class: "arrow", d: `M${tip - pointing * 6} ${y - 3.5}L${tip} ${y}l${-pointing * 6} 3.5z` }),
    relation && svg("text", { class: "predicate", ...label }, fitted(inWords(relation.predicate), 15)),
    svg(
      "a",
      {
        class: familyOf(neighbour.type),
        href: addressOf(neighbour.name),
        "aria-label": `${neighbour.name} (${neighbour.type}): ${tie}`,
      },
      svg("title", {}, neighbour.name),
      svg("circle", { cx: x, cy: y, r: 6 + Math.min(3, Math.log2(neighbour.fact_count || 1)) }),
      svg("text", { class: "name", ...name, y: y - 1 }, fitted(neighbour.name, 22), " "),
      svg("text", { class: "type", ...name, y: y + 13 }, fitted(neighbour.type, 22)),
    ),
  );
}

export function drawing(entity, tied, addressOf) {
  const shown = tied.slice(0, MOST_DRAWN).sort((a, b) => a.neighbour.type.localeCompare(b.neighbour.type));
  // On a phone, all go to the right of the entity.
  const narrow = matchMedia("(max-width: 44rem)").matches;
  const rows = narrow ? shown.length : Math.ceil(shown.length / 2);
  const height = Math.max(rows * ROW + 50, 260);
  const column = (members, side) =>
    members.map((tie, index) => {
      const y = (index - (members.length - 1) / 2) * (rows > 4 ? ROW : 1.3 * ROW);
      const reach = narrow ? NARROW.reach : REACH - BEND * ((2 * y) / height) ** 2;
      return spoke(tie, side, side * reach, y, addressOf);
    });
  const box = [narrow ? NARROW.left : -WIDTH / 2, -height / 2, narrow ? NARROW.width : WIDTH, height].join(" ");
  return svg(
    "svg",
    {
      class: narrow ? "drawing one-sided" : "drawing",
      viewBox: box,
      role: "group",
      "aria-label": `Graph of ${entity.name}`,
    },
    column(shown.slice(0, rows), 1),
    column(shown.slice(rows), -1),
    svg(
      "g",
      { class: `centre ${familyOf(entity.type)}`, "aria-hidden": "true" },
      svg("circle", { class: "halo", r: CENTRE_RADIUS + 7 }),
      svg("circle", { r: CENTRE_RADIUS }),
      svg("text", { class: "letter", y: 8 }, initial(entity.name)),
      svg("text", { class: "name", y: CENTRE_RADIUS + 26 }, fitted(entity.name, 16)),
    ),
  );
}
