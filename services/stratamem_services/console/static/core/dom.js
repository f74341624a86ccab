// Builds elements. A string child always becomes a text node, so remembered text can never be markup.

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value === undefined || value === null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    // The policy forbids the style attribute, and allows properties that are set one by one.
    else if (name === "style") for (const pair of Object.entries(value)) element.style.setProperty(...pair);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export const h = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Replaces an element's children. Null, false and empty ones are left out, so `condition && child` works. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** After a redraw, focuses the control with this `data-key`, or else the page's heading. */
export function refocus(key) {
  const same = key && document.querySelector(`main [data-key="${CSS.escape(key)}"]`);
  (same || document.querySelector("main h1"))?.focus({ preventScroll: true });
}

let ids = 0;
export const newId = () => `id-${++ids}`;
