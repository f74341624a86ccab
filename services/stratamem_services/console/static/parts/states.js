// What stands in for content: while it loads, when there is none, and when it fails.

import { fill, h, refocus } from "../core/dom.js";
import { sentence } from "../core/format.js";
import { icon } from "./icons.js";

const TOAST_MILLISECONDS = 6000;

export const skeleton = () =>
  h(
    "div",
    { class: "skeleton", role: "img", "aria-label": "Loading" },
    [1, 2, 3, 4].map(() => h("span")),
  );

export const empty = (symbol, title, hint) =>
  h("div", { class: "state" }, icon(symbol), h("h2", {}, title), h("p", {}, hint));

export function failure(error, retry) {
  function again() {
    refocus();
    retry();
  }
  return h(
    "div",
    { class: "state failed", role: "alert" },
    icon("alert"),
    h("h2", {}, error.status === 404 ? "Not found" : "This could not be loaded"),
    h("p", {}, sentence(error.status === 404 ? error.message.replace(/^\w+: /, "") : error.message)),
    error.status !== 404 && h("button", { class: "button", onclick: again }, "Try again"),
  );
}

export const notice = (...content) => h("p", { class: "notice" }, icon("alert"), h("span", {}, content));

export const degraded = (parts) =>
  parts.length > 0 && notice(`This answer may be incomplete. Recall had to do without: ${parts.join(", ")}.`);

/** An element that fills itself with what `load` gives, unless `signal` says that nobody is looking any more. */
export function loading(signal, load) {
  const element = h("div", { class: "region" });
  async function run() {
    fill(element, skeleton()).setAttribute("aria-busy", "true");
    const content = await load().catch((error) => failure(error, run));
    if (signal.aborted) return;
    fill(element, content).removeAttribute("aria-busy");
    element.querySelector("[data-reveal]")?.scrollIntoView({ block: "center" });
  }
  run();
  return element;
}

export function toast(message) {
  const element = h("p", { class: "toast" }, message);
  // The page's own region lies under an open dialog, where it is neither seen nor read out.
  fill([...document.querySelectorAll(".toasts")].at(-1), element);
  setTimeout(() => element.remove(), TOAST_MILLISECONDS);
}

/** Wraps what a control does: it runs once at a time, and `report` is told why it failed. */
export function action(run, report = toast) {
  let running = false;
  return async (event) => {
    event.preventDefault();
    if (running) return;
    const control = event.submitter ?? event.currentTarget;
    running = true;
    // Not `disabled`, which would drop the keyboard's focus.
    control.setAttribute("aria-disabled", "true");
    await run().catch((error) => error.name === "AbortError" || report(sentence(error.message)));
    control.removeAttribute("aria-disabled");
    running = false;
  };
}
