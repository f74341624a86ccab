// Light or dark: the system's choice, until the reader makes one.

const STORED = "stratamem.theme";

export function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem(STORED) ?? "system";
}

export function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (localStorage.getItem(STORED) ?? system) === "dark" ? "light" : "dark";
  if (next === system) localStorage.removeItem(STORED);
  else localStorage.setItem(STORED, next);
  applyTheme();
}
