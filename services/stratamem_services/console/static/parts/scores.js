// A hit's score in its parts: what adds to it lies right of zero, and what takes from it lies left.

import { h } from "../core/dom.js";

const MEANINGS = new Map([
  ["words", "It has the query's words"],
  ["meaning", "It is close in meaning"],
  ["neighbours", "The turns around it match"],
  ["speaker", "Who said it"],
  ["time", "When it was said"],
  ["graph", "The query names one of its entities, or it replaced a hit"],
  ["prior", "What kind of memory it is"],
  ["theme", "A preference on the request's theme"],
  ["hop", "It is linked to another hit"],
  ["outdated", "What it says has since changed"],
]);
const ORDER = [...MEANINGS.keys()];
const LEAST_LISTED = 0.005;

const partsOf = (hit) =>
  Object.entries(hit.explain ?? {})
    .filter(([, value]) => value)
    .sort(([one], [other]) => ORDER.indexOf(one) - ORDER.indexOf(other));

const total = (hit, sign) => partsOf(hit).reduce((sum, [, value]) => sum + Math.max(0, sign * value), 0);
const signed = (value) => `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(2)}`;

/** One axis for all the hits, so that their bars can be compared. It turns a score into a share of the width. */
export function axisOf(hits) {
  const [below, above] = [-1, 1].map((sign) => Math.max(0, ...hits.map((hit) => total(hit, sign))));
  const width = (value) => `${(100 * Math.abs(value)) / (below + above || 1)}%`;
  return { width, place: (value) => width(below + value) };
}

export function scoreBar(hit, axis) {
  let [left, right] = [0, 0];
  const segments = partsOf(hit).map(([name, value]) => {
    const start = value < 0 ? (left += value) : (right += value) - value;
    const style = { left: axis.place(start), width: axis.width(value) };
    return h("span", { class: value < 0 && "negative", "data-part": name, title: `${name} ${signed(value)}`, style });
  });
  const mark = (kind, value) => h("i", { class: kind, style: { left: axis.place(value) } });
  return h("div", { class: "bar", "aria-hidden": "true" }, segments, mark("zero", 0), mark("sum", hit.score));
}

/** The same parts in words, which is also the bar's legend. */
export function scoreParts(hit) {
  const listed = partsOf(hit).filter(([, value]) => Math.abs(value) >= LEAST_LISTED);
  const part = ([name, value]) =>
    h("li", { "data-part": name, title: MEANINGS.get(name) }, `${name} `, h("b", {}, signed(value)));
  return h("ul", { class: "parts", "aria-label": "Parts of the score" }, listed.map(part));
}
