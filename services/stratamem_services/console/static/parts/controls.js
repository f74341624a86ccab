// The headings, filters and tables that pages share.

import { h, newId } from "../core/dom.js";
import { go, here } from "../core/route.js";
import { icon } from "./icons.js";

export const heading = (title, lead, ...actions) =>
  h(
    "header",
    { class: "page-head" },
    h("div", {}, h("h1", { tabindex: -1, dir: "auto" }, title), lead && h("p", {}, lead)),
    h("div", { class: "actions" }, actions),
  );

export const badge = (text, tone = "") => h("span", { class: `badge ${tone}` }, text);

export const backLink = (href, text) => h("a", { class: "back", href }, icon("back"), text);

/** Links that set one parameter of the page. `choices` maps its values to their labels. */
export function tabs(label, name, chosen, choices) {
  const tab = ([value, text]) => {
    const href = here({ [name]: value, after: null, memory: null });
    return h("a", { href, "aria-current": value === chosen && "true", "data-key": `${name}-${value}` }, text);
  };
  return h("nav", { class: "tabs", "aria-label": label }, Object.entries(choices).map(tab));
}

/** The parameter's value if it is one of `choices`, and otherwise the first of them. */
export const choice = (value, choices) => (Object.hasOwn(choices, value) ? value : Object.keys(choices)[0]);

export function field(label, control, hint) {
  control.id = newId();
  const help = hint && h("small", { id: newId() }, hint);
  if (help) control.setAttribute("aria-describedby", help.id);
  return h("div", { class: "field" }, h("label", { for: control.id }, label), control, help);
}

export const select = (attributes, chosen, choices) =>
  h(
    "select",
    attributes,
    choices.map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
  );

/** A search box. Enter goes to `addressOf` its text. */
export function finder(label, value, addressOf) {
  const attributes = { type: "search", placeholder: label, "aria-label": label, autocomplete: "off", dir: "auto" };
  const input = h("input", { ...attributes, value, "data-key": "finder" });
  function onsubmit(event) {
    event.preventDefault();
    go(addressOf(input.value.trim()));
  }
  return h("form", { class: "finder", role: "search", onsubmit }, icon("search"), input);
}

/** A column is its title, or `[title, class]`. A row is a list of cells, the first of which names it. */
export function table(label, columns, rows) {
  const described = columns.map((column) => [column].flat());
  const cell = (content, index) =>
    h(index ? "td" : "th", { class: described[index][1], scope: !index && "row" }, content);
  const head = h(
    "tr",
    {},
    described.map(([title, kind]) => h("th", { scope: "col", class: kind }, title)),
  );
  const body = rows.map((cells) => h("tr", {}, cells.map(cell)));
  const whole = h("table", { "aria-label": label }, h("thead", {}, head), h("tbody", {}, body));
  return h("div", { class: "card table" }, whole);
}
