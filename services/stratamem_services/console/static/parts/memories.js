// A memory in a list: as a row, or as a turn of a conversation.

import { h } from "../core/dom.js";
import { capital, count, day, initial, moment, shorten } from "../core/format.js";
import { here } from "../core/route.js";
import { badge } from "./controls.js";

const ROW_CHARACTERS = 320;
const TURN_CHARACTERS = 1200;
const MOST_TAGS = 4;

export const speakerOf = (turn) => turn.speaker ?? capital(turn.role ?? "user");

/** Opens the inspector over the page. */
export const memoryLink = (id, attributes, ...content) =>
  h("a", { href: here({ memory: id }), "data-key": id, ...attributes }, content);

export const badges = (memory) => [
  badge(capital(memory.layer === "fact" ? memory.kind : memory.layer), `layer ${memory.layer}`),
  memory.status === "superseded" && badge("Superseded"),
  memory.status === "active" && memory.maybe_changed_by?.length > 0 && badge("May have changed"),
  memory.held && badge("Held", "warning"),
];

export const tags = (names) => names.map((name) => h("span", { class: "tag", dir: "auto" }, name));

export const excerpt = (memory) =>
  shorten(memory.layer === "scene" ? memory.summary : (memory.text ?? memory.summary), ROW_CHARACTERS);

function row(memory) {
  const details = [
    badges(memory),
    memory.layer === "turn" && h("bdi", {}, speakerOf(memory)),
    h("time", { datetime: memory.at }, day(memory.at)),
    memory.source_count > 1 && h("span", {}, count(memory.source_count, "turn")),
    tags(memory.tags.slice(0, MOST_TAGS)),
  ];
  const text = h("span", { class: "text", dir: "auto" }, excerpt(memory));
  const meta = h("span", { class: "meta" }, details);
  return h("li", {}, memoryLink(memory.id, { class: `row ${memory.status}` }, text, meta));
}

export const memoryList = (label, memories) => h("ul", { class: "card rows", "aria-label": label }, memories.map(row));

export function avatar(name) {
  const hue = [...name].reduce((sum, character) => (sum * 31 + character.codePointAt(0)) % 360, 7);
  return h("span", { class: "avatar", "aria-hidden": "true", style: { "--hue": hue } }, initial(name));
}

export function spoken(turn, { whole = false, footer } = {}) {
  const byline = [h("bdi", {}, speakerOf(turn)), h("time", { datetime: turn.at }, moment(turn.at))];
  return [
    avatar(speakerOf(turn)),
    h(
      "div",
      { class: "speech" },
      h("div", { class: "meta" }, byline, turn.held && badge("Held", "warning"), tags(turn.tags.slice(0, MOST_TAGS))),
      h("p", { class: "text", dir: "auto" }, whole ? turn.text : shorten(turn.text, TURN_CHARACTERS)),
      footer,
    ),
  ];
}
