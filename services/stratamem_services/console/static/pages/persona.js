// The persona, now or as it once stood. Each line leads to its facts.

import { get } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { capital, count, localMoment } from "../core/format.js";
import { go, here } from "../core/route.js";
import { may } from "../core/session.js";
import { heading, select } from "../parts/controls.js";
import { forgetUser } from "../parts/forgetting.js";
import { icon } from "../parts/icons.js";
import { memoryLink } from "../parts/memories.js";
import { empty, loading, notice } from "../parts/states.js";

const TITLES = new Map([["constraints", "Always respect"], ["work", "Current work"]]);

function line({ text, fact_ids: [first, ...others], sources }) {
  const content = [
    h("span", { class: "text", dir: "auto" }, text),
    h("span", { class: "meta" }, sources.length > 0 && count(sources.length, "turn"), first && icon("next")),
  ];
  const further = others.map((id, index) => memoryLink(id, { class: "chip" }, `Fact ${index + 2}`));
  return h(
    "li",
    {},
    first ? memoryLink(first, { class: "row" }, content) : h("div", { class: "row" }, content),
    others.length > 0 && h("div", { class: "chips also" }, "Also from", further),
  );
}

const sections = (lines) =>
  [...Map.groupBy(lines, (one) => one.section)].map(([name, own]) =>
    h("section", {}, h("h2", {}, TITLES.get(name) ?? capital(name)), h("ul", { class: "card rows" }, own.map(line))),
  );

export function personaPage({ user, params, signal }) {
  const picker = h("div");
  async function load() {
    const [latest, { items }] = await Promise.all(
      ["persona", "persona/versions"].map((path) => get(path, { user_id: user }, signal)),
    );
    const earlier = items.filter((one) => one.version !== latest.version);
    const persona = earlier.find((one) => String(one.version) === params.version) ?? latest;
    if (earlier.length) {
      const choices = earlier.map((one) => [one.version, `Version ${one.version} · ${localMoment(one.written_at)}`]);
      const versions = select({ "aria-label": "Version" }, persona.version, [["", "Current version"], ...choices]);
      const show = h("button", { class: "button", onclick: () => go(here({ version: versions.value })) }, "Show");
      fill(picker, h("div", { class: "actions" }, versions, show));
    }
    if (!persona.lines.length) {
      return empty("persona", "No persona yet", "It is written once the user has said something lasting about themselves.");
    }
    return [
      persona !== latest && notice(`This is version ${persona.version}. Recall uses the current one.`),
      h("div", { class: "portrait" }, sections(persona.lines)),
    ];
  }
  const lead = "Who this user is, and what must always be respected. Open a line to see where it came from.";
  return [heading("Persona", lead, picker, may.erase(user) && forgetUser(user)), loading(signal, load)];
}
