// The scenes as cards, and one scene line by line.

import { get, getMemory, search } from "../core/api.js";
import { h } from "../core/dom.js";
import { calendar, count, day, shorten } from "../core/format.js";
import { go, here, link } from "../core/route.js";
import { may } from "../core/session.js";
import { backLink, heading } from "../parts/controls.js";
import { forgetMemory } from "../parts/forgetting.js";
import { icon } from "../parts/icons.js";
import { pager } from "../parts/paging.js";
import { action, empty, loading } from "../parts/states.js";

const SCENES_A_PAGE = 12;
const QUERY_CHARACTERS = 500;

/** A scene's text is its title, a summary, and then `date: fact` for each of its latest facts. */
function read(scene) {
  const [top, ...rest] = scene.text.split(/\n(\d{4}(?:-\d\d){0,2}): /);
  const lines = rest.flatMap((date, index) => (index % 2 ? [] : [{ date, text: rest[index + 1] }]));
  return { about: top.split("\n").slice(1).join(" "), lines };
}

/** The API gives no ids for a scene's lines, so a fact is found by its words. Else the scene's turns show. */
async function follow(user, scene, { text }, signal) {
  const options = { layers: ["fact"], strategy: "keyword", limit: 50 };
  const { hits } = await search(user, shorten(text, QUERY_CHARACTERS), options, signal);
  const cited = new Set(scene.sources.map((source) => source.turn_id));
  const inScene = (hit) => !hit.sources.length || hit.sources.some((source) => cited.has(source.turn_id));
  const fact = hits.find((hit) => (hit.text === text || hit.summary === text) && inScene(hit));
  go(here({ memory: (fact ?? scene).id }));
}

function card(user, scene) {
  const { about } = read(scene);
  const content = [
    h("h2", { dir: "auto" }, scene.summary),
    h("p", { class: "quiet", dir: "auto" }, shorten(about, 220)),
    h(
      "div",
      { class: "meta" },
      h("span", {}, count(scene.source_count, "turn")),
      h("span", {}, `Latest ${day(scene.at)}`),
    ),
  ];
  return h("li", {}, h("a", { class: "card", href: link("scenes", { user, scene: scene.id }) }, content));
}

function scenePage({ user, params, signal }) {
  async function load() {
    const scene = await getMemory(user, params.scene, signal);
    const { about, lines } = read(scene);
    const row = (line) => {
      const onclick = action(() => follow(user, scene, line, signal));
      const date = h("time", { datetime: line.date }, calendar(line.date));
      const text = h("span", { class: "text", dir: "auto" }, shorten(line.text, 600));
      return h("li", {}, h("button", { class: "row", onclick }, date, text, icon("next")));
    };
    return [
      h(
        "div",
        { class: "subject" },
        h("div", {}, h("h2", { dir: "auto" }, scene.summary), h("p", { class: "quiet", dir: "auto" }, about)),
        may.write(user) && forgetMemory(user, scene, "Forget scene"),
      ),
      h("ul", { class: "card rows dated", "aria-label": "Facts" }, lines.map(row)),
      h("p", { class: "quiet" }, "A scene lists its latest facts. Search finds the older ones."),
    ];
  }
  return [heading("Scene", null, backLink(link("scenes", { user }), "All scenes")), loading(signal, load)];
}

export function scenesPage(view) {
  const { user, params, signal } = view;
  if (params.scene) return scenePage(view);
  async function load() {
    const query = { user_id: user, layer: "scene", cursor: params.after, limit: SCENES_A_PAGE };
    const { items, next_cursor: next } = await get("memories", query, signal);
    if (!items.length) return empty("scenes", "No scenes yet", "They form as facts gather around a topic.");
    const cards = items.map((scene) => card(user, scene));
    return [h("ul", { class: "cards", "aria-label": "Scenes" }, cards), pager(params.after, next)];
  }
  return [heading("Scenes", "The facts of one topic or task, across sessions."), loading(signal, load)];
}
