// The frame around every page: the user, the navigation, and the key.

import { get } from "../core/api.js";
import { fill, h, refocus } from "../core/dom.js";
import { number } from "../core/format.js";
import { go, link } from "../core/route.js";
import { may, session, signOut } from "../core/session.js";
import { switchTheme } from "../core/theme.js";
import { PAGES } from "../pages/index.js";
import { icon } from "./icons.js";
import { avatar } from "./memories.js";

const COUNTS_LAST_MILLISECONDS = 10_000;
const ACCESS = { read: "Read-only key", write: "Read and write key", admin: "Admin key" };
const GROUPS = {
  Memory: ["persona", "scenes", "facts", "turns", "graph"],
  Recall: ["search", "playground"],
  Operate: ["review", "jobs"],
};

export const brand = () => h("div", { class: "brand" }, h("img", { src: "icon.svg", alt: "" }), "Stratamem");

const tool = (symbol, label, onclick) =>
  h("button", { class: "icon-button", "aria-label": label, title: label, onclick }, icon(symbol));

function leave() {
  // The next person at this tab is not shown whose memory was open.
  signOut();
  go(link(""));
}

export class Shell {
  main = h("main");
  #switcher = h("a", { class: "switcher", href: link("users") });
  #nav = h("nav", { class: "sections", "aria-label": "Sections" });
  #user;
  #counts = {};
  #countAgainAt = 0;
  #counting = new AbortController();

  constructor() {
    const { tenant, access } = session.scope;
    const account = h(
      "div",
      { class: "account" },
      h("div", {}, h("bdi", {}, tenant), h("small", {}, ACCESS[access])),
      tool("theme", "Switch between light and dark", switchTheme),
      tool("leave", "Sign out", leave),
    );
    const skip = h("button", { class: "button skip", onclick: () => refocus() }, "Skip to the page");
    const sidebar = h("header", { class: "sidebar" }, skip, brand(), this.#switcher, this.#nav, account);
    this.element = h("div", { class: "shell" }, sidebar, this.main);
  }

  update(page, user, changed) {
    if (user !== this.#user) this.#counts = {};
    if (user !== this.#user || changed || performance.now() > this.#countAgainAt) this.#count(user);
    this.#user = user;
    const name = h("span", {}, h("small", {}, user ? "User" : "Users"), " ", h("bdi", {}, user ?? "Choose a user"));
    fill(this.#switcher, user ? avatar(user) : h("span", { class: "avatar" }, icon("users")), name, icon("swap"));
    const groups = Object.entries(GROUPS).map(([title, names]) => {
      const entries = names.map((name) => this.#entry(name, name === page));
      return [h("p", { "aria-hidden": "true" }, title), h("ul", { "aria-label": title }, entries)];
    });
    fill(this.#nav, groups);
    this.#showCounts();
  }

  #entry(name, open) {
    const { title, layer, needsUser } = PAGES[name];
    const usable = this.#user || !needsUser();
    const attributes = usable
      ? { href: link(name, { user: this.#user }), "aria-current": open && "page" }
      : { role: "link", "aria-disabled": "true" };
    const total = layer && layer !== "persona" && h("small", { "data-layer": layer });
    return h("li", {}, h("a", { class: layer, ...attributes }, icon(name), title, total && [" ", total]));
  }

  async #count(user) {
    this.#counting.abort();
    this.#countAgainAt = performance.now() + COUNTS_LAST_MILLISECONDS;
    if (!user || !may.seeTenant()) return;
    const { signal } = (this.#counting = new AbortController());
    // The page itself reports a server that is away, so the counts are just left out.
    const found = await get("users", { prefix: user, limit: 20 }, signal).catch(() => null);
    if (signal.aborted) return;
    this.#counts = found?.items.find((item) => item.user_id === user)?.memories ?? {};
    this.#showCounts();
  }

  #showCounts() {
    for (const element of this.#nav.querySelectorAll("[data-layer]")) {
      const total = this.#counts[element.dataset.layer];
      fill(element, total !== undefined && number(total));
    }
  }
}
