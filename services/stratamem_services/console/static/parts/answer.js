// A recall as it streams in: the hits with their scores, beside the context that the agent would get.

import { fill, h } from "../core/dom.js";
import { count, day, number } from "../core/format.js";
import { badge } from "./controls.js";
import { badges, excerpt, memoryLink, speakerOf } from "./memories.js";
import { axisOf, scoreBar, scoreParts } from "./scores.js";
import { degraded, empty, skeleton } from "./states.js";

function hitRow(hit, axis) {
  const words = h("span", { class: "text", dir: "auto" }, excerpt(hit));
  const note = h("span", { class: "cut" });
  const speaker = hit.layer === "turn" && h("bdi", {}, speakerOf(hit));
  const element = h(
    "li",
    { class: "hit" },
    h("div", { class: "hit-head" }, memoryLink(hit.id, {}, words), h("b", { class: "score" }, hit.score.toFixed(2))),
    h("div", { class: "meta" }, badges(hit), speaker, h("time", { datetime: hit.at }, day(hit.at)), note),
    scoreBar(hit, axis),
    scoreParts(hit),
  );
  return { element, words, note };
}

function contextLine(line) {
  const kind = line.startsWith("## ") ? "title" : /^(- | {2})/.test(line) ? null : "frame";
  return h("span", { class: kind }, `${line}\n`);
}

/** Has a method for each event of the stream. */
export class Answer {
  #budget;
  #began = performance.now();
  #rows = new Map();
  #hits = [];
  #warning = h("div", { class: "warning-slot" });
  #list = h("div", {}, skeleton());
  #summary = h("span", { class: "quiet", role: "status" }, "Recalling…");
  #tokens = h("span", { class: "quiet" });
  #context = h("pre", { tabindex: 0, role: "region", "aria-label": "Context" });
  #meter;

  constructor(budget) {
    this.#budget = budget;
    this.#meter = h("meter", { max: budget || 1, value: 0, "aria-label": "Share of the budget used" });
    const card = (title, aside, ...content) =>
      h("section", { class: "card" }, h("div", { class: "card-head" }, h("h2", {}, title), aside), content);
    const hits = card("Hits", this.#summary, this.#list);
    const context = card("Context", this.#tokens, this.#meter, this.#context);
    this.element = h("div", { class: "answer", "aria-busy": "true" }, this.#warning, hits, context);
  }

  persona({ text }) {
    this.#write(text);
  }

  headers({ hits }) {
    this.#show(hits);
  }

  body({ hits }) {
    for (const hit of hits) {
      this.#hits = this.#hits.map((known) => (known.id === hit.id ? hit : known));
      fill(this.#rows.get(hit.id).words, excerpt(hit));
      this.#write(`- ${hit.text}`);
    }
  }

  hop({ hits }) {
    if (hits.length) this.#show([...this.#hits, ...hits]);
    for (const hit of hits) this.#write(`- ${hit.text ?? hit.summary}`);
  }

  done({ hits, context, tokens, degraded: missing }) {
    for (const hit of hits.filter((one) => one.truncated)) {
      fill(this.#rows.get(hit.id).note, badge(hit.text === null ? "Header only" : "Excerpt"));
    }
    if (!hits.length)
      fill(this.#list, empty("search", "No hits", "Nothing relevant is remembered, or none of it fits."));
    fill(this.#context);
    this.#write(context);
    fill(this.#warning, degraded(missing));
    fill(this.#summary, `${count(hits.length, "hit")} in ${number(Math.round(performance.now() - this.#began))} ms`);
    fill(this.#tokens, `${number(tokens)} of ${count(this.#budget, "token")}`);
    this.#meter.value = tokens;
    this.element.removeAttribute("aria-busy");
  }

  #write(text) {
    if (text) for (const line of text.split("\n")) this.#context.append(contextLine(line));
  }

  #show(hits) {
    const axis = axisOf(hits);
    this.#hits = hits.toSorted((one, other) => other.score - one.score);
    this.#rows = new Map(this.#hits.map((hit) => [hit.id, hitRow(hit, axis)]));
    fill(
      this.#list,
      h(
        "ol",
        { class: "rows", "aria-label": "Hits" },
        [...this.#rows.values()].map((row) => row.element),
      ),
    );
  }
}
