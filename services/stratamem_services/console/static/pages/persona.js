// The persona, now or as it once stood. Each line leads to its facts.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { capital, count, localMoment } from "../core/format.js";
import { here } from "../core/route.js";
import { may } from "../core/session.js";
import { heading } from "../parts/controls.js";
import { forgetUser } from "../parts/forgetting.js";
import { icon } from "../parts/icons.js";
import { memoryLink } from "../parts/memories.js";
import { empty, loading, notice } from "../parts/states.js";

const TITLES = new Map([
  ["constraints", "Always respect"],
  ["work", "Current work"],
]);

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

/** `versions` has the newest first. */
function stepper(versions, index) {
  const { version, written_at: written } = versions[index];
  const step = (to, ...label) =>
    versions[to] && h("a", { class: "button", href: here({ version: to ? versions[to].version : null }) }, label);
  return h(
    "nav",
    { class: "toolbar", "aria-label": "Versions" },
    h("span", { class: "quiet" }, `Version ${version}`, written && ` · ${localMoment(written)}`),
    h("div", { class: "actions" }, step(index + 1, icon("back"), "Earlier"), step(index - 1, "Later", icon("next"))),
  );
}

export function personaPage({ user, params, signal }) {
  async function load() {
    const read = (path) => get(path, { user_id: user }, signal);
    const latest = await read("persona");
    // The earlier ones come all together, so they are read only when one is asked for.
    const unread = latest.version > 1 ? [{ version: latest.version - 1 }] : [];
    const earlier = params.version ? (await read("persona/versions")).items : unread;
    const versions = [latest, ...earlier.filter((one) => one.version < latest.version)];
    const index = Math.max(
      0,
      versions.findIndex((one) => one.version <= Number(params.version)),
    );
    const { lines } = versions[index];
    const none = empty("persona", "No persona yet", "It is written once the user says something lasting.");
    return [
      (lines.length > 0 || versions.length > 1) && stepper(versions, index),
      index > 0 && notice("This is an earlier version. Recall uses the latest."),
      lines.length ? h("div", { class: "portrait" }, sections(lines)) : none,
    ];
  }
  const lead = "Who this user is, and what must always be respected. Open a line to see where it came from.";
  return [heading("Persona", lead, may.erase(user) && forgetUser(user)), loading(signal, load)];
}
