// Try a query and a budget, and see what the agent would be given, and why.

import { streamRecall } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { count } from "../core/format.js";
import { settle } from "../core/route.js";
import { Answer } from "../parts/answer.js";
import { choice, field, heading, select } from "../parts/controls.js";
import { empty, failure } from "../parts/states.js";

const STRATEGIES = { hybrid: "Words and meaning", keyword: "Words only", embedding: "Meaning only" };
const BUDGET = { min: 50, max: 4000, step: 50 };
const FIRST_BUDGET = 800;
const PAUSE_MILLISECONDS = 150;

export function playgroundPage({ user, params, signal }) {
  const placeholder = "What the user might say next";
  const query = h("input", { type: "search", value: params.q, placeholder, autocomplete: "off", dir: "auto" });
  const budget = h("input", { type: "range", ...BUDGET, value: Number(params.budget) || FIRST_BUDGET });
  const strategy = select({}, choice(params.strategy, STRATEGIES), Object.entries(STRATEGIES));
  const amount = h("span", { class: "amount", "aria-hidden": "true" });
  const outcome = h("div", { class: "region" });
  let running = new AbortController();
  let timer;

  async function run() {
    running.abort();
    const wanted = AbortSignal.any([signal, (running = new AbortController()).signal]);
    const request = {
      user_id: user,
      query: query.value.trim(),
      budget: budget.valueAsNumber,
      strategy: strategy.value,
    };
    if (!request.query) {
      return fill(outcome, empty("playground", "Ask something", "The context appears here, with each hit's score."));
    }
    const answer = new Answer(request.budget);
    fill(outcome, answer.element);
    try {
      for await (const [name, data] of streamRecall({ ...request, explain: true }, wanted)) answer[name]?.(data);
    } catch (error) {
      if (!wanted.aborted) fill(outcome, failure(error, run));
    }
  }

  function apply(event) {
    event?.preventDefault();
    clearTimeout(timer);
    settle({ q: query.value.trim(), budget: budget.value, strategy: strategy.value });
    run();
  }

  function showBudget() {
    budget.setAttribute("aria-valuetext", count(budget.valueAsNumber, "token"));
    fill(amount, count(budget.valueAsNumber, "token"));
  }

  budget.addEventListener("input", () => {
    showBudget();
    clearTimeout(timer);
    timer = setTimeout(apply, PAUSE_MILLISECONDS);
  });
  strategy.addEventListener("change", apply);
  signal.addEventListener("abort", () => clearTimeout(timer));
  showBudget();
  run();
  const form = h(
    "form",
    { class: "card asking", onsubmit: apply },
    field("Query", query),
    h("div", { class: "budget" }, field("Budget", budget), amount),
    field("Match by", strategy),
    h("button", { class: "button primary" }, "Recall"),
  );
  return [heading("Playground", "See what the agent would be given for a query, and why."), form, outcome];
}
