// Narrowing the list of scenarios.

import { html, select } from "report/dom.js";

/** @type {Outcome[]} */
const WORST_FIRST = ["fail", "deviation", "pass"];

/** @type {(scenario: Scenario, words: string[]) => boolean} */
const mentions = ({ name, description }, words) => words.every((word) => `${name} ${description}`.toLowerCase().includes(word));

/**
 * The typed words. If they match no scenario, the start of an engine's name stands for that name.
 * @param {string[]} typed
 * @param {Scenario[]} scenarios
 * @param {string[]} backends
 */
function completed(typed, scenarios, backends) {
  const words = typed.filter((word) => !backends.includes(word));
  if (scenarios.some((scenario) => mentions(scenario, words))) return typed;
  return typed.map((word) => (words.includes(word) && backends.find((name) => name.startsWith(word))) || word);
}

/**
 * @param {SuitePage} page
 * @param {(listed: Scenario[], backends: string[]) => void} changed Gets the rows and the columns to show
 */
export function filters({ scenarios, backends }, changed) {
  const search = html("input", { type: "search", placeholder: "Search scenarios, or name an engine", "aria-label": "Search" });
  const engine = select("Engine", [["", "All engines"], ...backends.map((name) => /** @type {[string, string]} */ ([name, name]))]);
  const tier = select("Tier", [["", "Both tiers"], ["contract", "Contract"], ["fidelity", "Fidelity"]]);
  const outcome = select("Outcome", [["", "Any outcome"], ["deviation", "Deviations"], ["fail", "Failures"]]);
  const count = html("output", { class: "quiet" });
  function apply() {
    const typed = completed(search.value.toLowerCase().match(/\S+/g) ?? [], scenarios, backends);
    const words = typed.filter((word) => !backends.includes(word));
    const named = backends.filter((name) => name === engine.value || typed.includes(name));
    const chosen = named.length ? named : backends;
    /** @type {(scenario: Scenario, outcome: string) => boolean} */
    const has = ({ runs }, outcome) => runs.some((run, place) => run.outcome === outcome && chosen.includes(backends[place]));
    const listed = scenarios.filter((scenario) =>
      mentions(scenario, words)
      && (tier.value === "" || scenario.tier === tier.value)
      && (outcome.value === "" || has(scenario, outcome.value)));
    // Every scenario runs on every engine, so to ask for an engine is to ask where it falls short.
    const rank = (/** @type {Scenario} */ scenario) => WORST_FIRST.findIndex((it) => has(scenario, it));
    if (named.length) listed.sort((one, other) => rank(one) - rank(other));
    const order = named.length ? ` on ${named.join(" and ")}, worst first` : "";
    count.value = listed.length ? `${listed.length} of ${scenarios.length}${order}` : "No scenario matches";
    changed(listed, chosen);
  }
  const bar = html("div", { class: "row filters" }, search, backends.length > 1 && engine, tier, outcome, count);
  bar.oninput = apply;
  apply();
  return bar;
}
