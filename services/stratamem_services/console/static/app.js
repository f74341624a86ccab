// Starts the console, and shows whatever the URL's hash names.

import { h, refocus } from "./core/dom.js";
import { current, replace } from "./core/route.js";
import { events, resume, session } from "./core/session.js";
import { applyTheme } from "./core/theme.js";
import { PAGES } from "./pages/index.js";
import { signInPage } from "./pages/sign-in.js";
import { inspect } from "./parts/inspector.js";
import { Shell } from "./parts/shell.js";

const root = document.getElementById("app");
let shell = null;
let shown = null;
let leaving = new AbortController();

function start(reason) {
  leaving.abort();
  shown = null;
  for (const dialog of document.querySelectorAll("dialog")) dialog.remove();
  shell = session.scope && new Shell();
  root.replaceChildren(shell ? shell.element : signInPage(reason));
  if (shell) return show();
  document.title = "Sign in · Stratamem";
  root.querySelector("input").focus();
}

function show({ changed = false } = {}) {
  if (!shell) return;
  // A question about one place must not be answered at another.
  document.querySelector("dialog.confirm")?.close();
  const { page, params } = current();
  if (!Object.hasOwn(PAGES, page) || (!params.user && PAGES[page].needsUser())) {
    const user = params.user ?? session.scope.user_id;
    replace(user ? (Object.hasOwn(PAGES, page) ? page : "persona") : "users", { ...params, user });
    return show();
  }
  const place = placeOf({ page, params });
  if (changed || place.address !== shown?.address) draw(page, params, changed);
  shown = place;
  inspect(params.user, params.memory, changed);
}

/** Leaves out `memory`: the inspector lies over a page, which stays as it is while that opens and closes. */
function placeOf({ page, params: { memory, ...own } }) {
  return { page, address: JSON.stringify([page, Object.entries(own).sort()]) };
}

function draw(page, params, changed) {
  leaving.abort();
  leaving = new AbortController();
  const focused = shown?.page === page && document.activeElement?.dataset.key;
  const { title, draw } = PAGES[page];
  document.title = `${title} · Stratamem`;
  shell.update(page, params.user, changed);
  const content = draw({ user: params.user, params, signal: leaving.signal });
  shell.main.replaceChildren(h("div", { class: `page page-${page}` }, content));
  if (!changed) window.scrollTo(0, 0);
  refocus(focused);
}

applyTheme();
window.addEventListener("hashchange", () => show());
window.addEventListener("settled", () => (shown = placeOf(current())));
events.addEventListener("changed", () => show({ changed: true }));
events.addEventListener("session", (event) => start(event.detail));
resume();
