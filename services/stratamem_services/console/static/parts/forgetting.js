// Asks before anything is forgotten, and says what went.

import { post } from "../core/api.js";
import { fill, h, newId } from "../core/dom.js";
import { count, visibleId } from "../core/format.js";
import { current, replace } from "../core/route.js";
import { announceChange } from "../core/session.js";
import { field } from "./controls.js";
import { icon } from "./icons.js";
import { excerpt } from "./memories.js";
import { action, toast } from "./states.js";

const CONSEQUENCES = {
  turn: "Whatever was derived from this turn alone goes with it.",
  fact: "The sentences that state it are cut from their turns, and scenes and the persona lose its line.",
  scene: "Every fact in this scene goes, older ones too, with the sentences that state it.",
  persona: "Every fact in the persona goes, with the sentences that state it.",
};

function removedText(removed) {
  const parts = Object.entries(removed).filter(([, total]) => total);
  const named = parts.map(([layer, total]) => (layer === "persona" ? "the persona" : count(total, layer)));
  return parts.length ? `Forgot ${new Intl.ListFormat("en-GB").format(named)}.` : "There was nothing to forget.";
}

/** `typed` is text that must be typed first. `then` gives the page and parameters to show afterwards. */
function ask({ title, quote, consequence, typed, request, then }) {
  const [titleId, textId] = [newId(), newId()];
  const problem = h("p", { class: "problem", role: "alert" });
  const input = typed && h("input", { autocomplete: "off", spellcheck: "false", autofocus: true });
  async function forget() {
    if (typed && ![input.value, input.value.trim()].includes(typed)) throw new Error("that is not the user's id");
    const { removed } = await post("forget", request);
    dialog.close();
    replace(...then());
    announceChange();
    toast(removedText(removed));
  }
  const form = h(
    "form",
    { onsubmit: action(forget, (message) => fill(problem, message)) },
    h("h2", { id: titleId }, title),
    h("blockquote", { class: "text", dir: "auto" }, quote),
    h("p", { id: textId }, `${consequence} This cannot be undone.`),
    typed && field("Type the user's id to confirm", input),
    problem,
    h(
      "div",
      { class: "actions" },
      h("button", { class: "button", type: "button", autofocus: !typed, onclick: () => dialog.close() }, "Cancel"),
      h("button", { class: "button danger solid" }, "Forget"),
    ),
  );
  const described = { role: "alertdialog", "aria-labelledby": titleId, "aria-describedby": textId };
  const dialog = h("dialog", { class: "confirm", ...described, onclose: () => dialog.remove() }, form);
  document.body.append(dialog);
  dialog.showModal();
}

const button = (label, question) =>
  h("button", { class: "button danger", onclick: () => ask(question) }, icon("forget"), label);

export const forgetMemory = (user, memory, label = "Forget") =>
  button(label, {
    title: `Forget this ${memory.kind === "note" ? "note" : memory.layer}?`,
    quote: excerpt(memory),
    consequence: memory.kind === "note" ? "Scenes and the persona lose its line." : CONSEQUENCES[memory.layer],
    request: { user_id: user, memory_id: memory.id },
    then() {
      const { page, params } = current();
      return [page, params.scene === memory.id ? { user } : { ...params, memory: null, turn: null }];
    },
  });

export const forgetSession = (user, session) =>
  button("Forget session", {
    title: "Forget this session?",
    quote: session,
    consequence: "All of its turns go, with whatever was derived from them alone.",
    request: { user_id: user, session_id: session },
    then: () => ["turns", { user }],
  });

export const forgetUser = (user) =>
  button("Forget user", {
    title: "Forget everything about this user?",
    quote: visibleId(user),
    consequence: "Every turn, fact and scene goes, and so does the persona.",
    typed: user,
    request: { user_id: user, everything: true },
    then: () => ["users", {}],
  });
