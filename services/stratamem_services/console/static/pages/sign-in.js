// Asks for an API key.

import { fill, h } from "../core/dom.js";
import { sentence } from "../core/format.js";
import { signIn } from "../core/session.js";
import { field } from "../parts/controls.js";
import { brand } from "../parts/shell.js";
import { action } from "../parts/states.js";

export function signInPage(reason) {
  // It has no name, so that no submission of the form could put the key in a URL.
  const key = h("input", { type: "password", required: true, autocomplete: "off", spellcheck: "false" });
  const problem = h("p", { class: "problem", role: "alert" }, reason && sentence(reason.message));
  const form = h(
    "form",
    {
      class: "card",
      onsubmit: action(
        () => signIn(key.value.trim()),
        (message) => fill(problem, message),
      ),
    },
    h(
      "div",
      {},
      h("h1", {}, "Sign in"),
      h("p", { class: "quiet" }, "See, correct and test what your agents remember."),
    ),
    field("API key", key, "It is kept in this tab, until you close it or sign out."),
    problem,
    h("button", { class: "button primary" }, "Sign in"),
  );
  const hint = h("p", { class: "quiet" }, "No key yet? Run ", h("code", {}, "stratamem keys create"), ".");
  return h("main", { class: "sign-in" }, brand(), form, hint);
}
