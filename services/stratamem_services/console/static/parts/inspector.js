// One memory in a panel over the page: where it came from, how it changed, and what can be done with it.

import { getMemory } from "../core/api.js";
import { fill, h, refocus } from "../core/dom.js";
import { localMoment, moment } from "../core/format.js";
import { go, here, link } from "../core/route.js";
import { may } from "../core/session.js";
import { correction, hasOwnSummary, mayLeave } from "./correcting.js";
import { forgetMemory } from "./forgetting.js";
import { icon } from "./icons.js";
import { badges, memoryLink, speakerOf, tags } from "./memories.js";
import { releaseButton, whyHeld } from "./releasing.js";
import { inConversation, sources } from "./sources.js";
import { loading, notice } from "./states.js";
import { changes, timeline } from "./timeline.js";

let panel = null;

/** Shows the memory `id`, or closes the panel if there is none. */
export function inspect(user, id, changed) {
  if (!panel?.dialog.isConnected) panel = null;
  if (panel && id && panel.id === id && panel.user === user && !changed) return;
  panel?.leaving.abort();
  if (!id || !user) return close();
  panel = { ...(panel ?? open(id)), id, user, leaving: new AbortController() };
  const { signal } = panel.leaving;
  fill(
    panel.body,
    loading(signal, async () => contents(user, await getMemory(user, id, signal), signal)),
  );
  panel.title.focus();
}

function open(opener) {
  const leave = () => panel?.dialog === dialog && go(here({ memory: null }));
  const title = h("h2", { tabindex: -1 }, "Memory");
  const body = h("div", { class: "inspector-body" });
  const shut = h("button", { class: "icon-button", "aria-label": "Close", onclick: leave }, icon("close"));
  // Not a click, which a selection that is dragged out of the panel also ends in.
  const onpointerdown = (event) => event.target === dialog && mayLeave(body) && leave();
  // Not the dialog's `cancel`, which a second Escape overrules.
  const onkeydown = (event) => event.key === "Escape" && !mayLeave(body) && event.preventDefault();
  const dialog = h(
    "dialog",
    { class: "inspector", "aria-label": "Memory", onclose: leave, onpointerdown, onkeydown },
    h("div", { class: "inspector-scroll" }, h("div", { class: "inspector-head" }, title, shut), body),
    h("div", { class: "toasts", role: "status" }),
  );
  document.body.append(dialog);
  dialog.showModal();
  return { dialog, title, body, opener };
}

function close() {
  if (!panel) return;
  panel.dialog.close();
  panel.dialog.remove();
  // The browser gives the focus back to what opened the panel, unless a change has redrawn that.
  if (!document.querySelector("main").contains(document.activeElement)) refocus(panel.opener);
  panel = null;
}

const section = (title, ...content) => h("section", {}, h("h3", {}, title), content);

function contents(user, memory, signal) {
  const { layer } = memory;
  const entity = ({ name, type }) =>
    h(
      "a",
      { class: "chip", href: link("graph", { user, entity: name }) },
      h("bdi", {}, name),
      " ",
      h("small", {}, type),
    );
  return [
    h("div", { class: "meta" }, badges(memory), tags(memory.tags)),
    statement(user, memory),
    layer !== "turn" &&
      section(
        "Came from",
        loading(signal, () => sources(user, memory, signal)),
      ),
    layer === "fact" &&
      section(
        "History",
        loading(signal, () => timeline(user, memory, signal)),
      ),
    layer !== "fact" && memory.history.length > 0 && section("History", changes(memory)),
    memory.entities.length > 0 && section("Entities", h("div", { class: "chips" }, memory.entities.map(entity))),
    section("Details", details(memory)),
  ];
}

function statement(user, memory) {
  const element = h("div", { class: "statement" });
  const { layer } = memory;
  const edit = h("button", { class: "button" }, icon("edit"), layer === "fact" ? "Correct" : "Edit tags");
  const scene = link("scenes", { user, scene: memory.id });
  const reading = [
    h("p", { class: "text lead", dir: "auto" }, layer === "scene" ? memory.summary : memory.text),
    layer === "turn" && inConversation(user, memory),
    layer === "scene" && h("a", { class: "onward", href: scene }, "Read the scene", icon("next")),
    memory.held && notice(`The guard holds this back from recall. ${whyHeld(memory)}`),
    may.write(user) &&
      h("div", { class: "actions" }, memory.held && releaseButton(user, memory), edit, forgetMemory(user, memory)),
  ];
  function cancel() {
    fill(element, reading);
    edit.focus();
  }
  edit.addEventListener("click", () =>
    fill(element, correction(user, memory, cancel))
      .querySelector("textarea")
      .focus(),
  );
  return fill(element, reading);
}

function details(memory) {
  const relation = (one) =>
    h(
      "div",
      {},
      typeof one === "string" ? memoryLink(one, {}, one) : `${one.subject} · ${one.predicate} · ${one.object}`,
    );
  const rows = {
    Summary: memory.layer === "fact" && hasOwnSummary(memory) && memory.summary,
    Said: moment(memory.at),
    Speaker: (memory.speaker || memory.role) && speakerOf(memory),
    "Speaks of": memory.date,
    Session: memory.session_id,
    Agent: memory.agent_id,
    Confidence: memory.layer === "fact" && `${Math.round(100 * memory.confidence)}%`,
    Expires: memory.expires_at && localMoment(memory.expires_at),
    Relations: memory.relations.length > 0 && memory.relations.map(relation),
    Metadata: Object.keys(memory.metadata).length > 0 && h("code", {}, JSON.stringify(memory.metadata, null, 2)),
    Id: h("code", {}, memory.id),
  };
  const given = Object.entries(rows).filter(([, value]) => value);
  return h(
    "dl",
    {},
    given.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]),
  );
}
