// Line icons on a grid of 20.

import { svg } from "../core/dom.js";

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const PATHS = {
  users: `${ring(7.5, 7, 3)}M2 16.5c.6-4.7 10.4-4.7 11 0M13 4.2c3 .8 3 4.8 0 5.6M15 12.8q2.6 1 3 3.7`,
  persona: `${ring(10, 7, 3.2)}M4 17c.6-5.4 11.4-5.4 12 0`,
  scenes: "M3 3h6v6H3zM11 3h6v6h-6zM3 11h6v6H3zM11 11h6v6h-6z",
  facts: "M7.5 5H17M7.5 10H17M7.5 15H17M3 5h1M3 10h1M3 15h1",
  turns: "M3 4h14v10H9l-4 3v-3H3z",
  graph: `${ring(5, 10, 2.2)}${ring(15, 4.5, 2.2)}${ring(15, 15.5, 2.2)}M7 9l6-3.4M7 11l6 3.4`,
  search: `${ring(9, 9, 5.5)}M13 13l4 4`,
  playground: `M3 6h7M14.5 6H17M3 14h2.5M10 14h7${ring(12.2, 6, 2.2)}${ring(7.8, 14, 2.2)}`,
  review: "M10 2.5l6.5 2.3V10q0 5-6.5 7.5Q3.5 15 3.5 10V4.8zM10 7v3.5M10 13v.1",
  jobs: "M2 10h4l2.5-6 3 12 2.5-6h4",
  theme: `${ring(10, 10, 7)}M10 3v14M10 7l3.5-3M10 11l6-4.5M10 15l7-5`,
  leave: "M8 3H4v14h4M9 10h8M14 6.5l3.5 3.5-3.5 3.5",
  swap: "M6.5 8L10 4.5 13.5 8M6.5 12l3.5 3.5 3.5-3.5",
  next: "M8 5l5 5-5 5",
  back: "M12 5l-5 5 5 5",
  close: "M5 5l10 10M15 5L5 15",
  edit: "M3.5 16.5l.8-3.6L14 3.2 16.8 6l-9.7 9.7zM12 5.2L14.8 8",
  forget: "M3.5 5.5h13M8 5.5V3h4v2.5M5 5.5L6 17h8l1-11.5",
  check: "M4 10.5l4 4 8-9",
  alert: `${ring(10, 10, 7.5)}M10 6v4.5M10 13.5v.1`,
};

export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 20 20", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
