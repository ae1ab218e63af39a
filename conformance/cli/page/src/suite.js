// The suite's page: the verdict, and the matrix from which a scenario is chosen.

import { counted, engineLabel, html, select, table } from "report/dom.js";
import { propertiesView } from "report/properties.js";
import { scenarioView } from "report/scenario.js";

/** @type {Outcome[]} */
const OUTCOMES = ["pass", "deviation", "fail"];
const MARKS = { pass: "✓", deviation: "≈", fail: "✗" };

/** @type {(scenario: Scenario, outcome: string) => boolean} */
const has = (scenario, outcome) => scenario.runs.some((run) => run.outcome === outcome);

/** @param {SuitePage} page */
export function suitePage(page) {
  const { scenarios, backends } = page;
  const rows = new Map(scenarios.map((scenario) => [scenario, matrixRow(scenario)]));
  const head = ["Scenario", ...backends.map(engineLabel)].map((cell) => html("th", {}, cell));
  const matrix = html("div", { class: "matrix" },
    html("table", {}, html("thead", {}, html("tr", {}, ...head)), html("tbody", {}, ...rows.values())));
  const detail = html("main", { class: "panel" });
  const panes = html("div", { class: "panes" }, html("nav", { class: "panel" }, filters(rows), matrix), detail);
  document.body.append(header(page), panes, page.generated ? propertiesView(page) : "", abilities(page));

  let turn = 0;
  async function show() {
    const scenario = scenarios.find(({ name }) => `#${name}` === location.hash)
      ?? scenarios.find((it) => has(it, "fail")) ?? scenarios.find((it) => has(it, "deviation")) ?? scenarios[0];
    for (const [other, row] of rows) row.ariaCurrent = other === scenario ? "true" : null;
    const top = (rows.get(scenario)?.offsetTop ?? 0) - matrix.scrollTop;
    if (top < 30 || top > matrix.clientHeight - 20) matrix.scrollTop += top - matrix.clientHeight / 3;
    const own = ++turn;
    const view = await scenarioView(scenario, backends);
    if (own === turn) detail.replaceChildren(view);
  }
  addEventListener("hashchange", show);
  void show();
}

/** @param {SuitePage} page */
function header({ scenarios, properties, generated, backends, whole }) {
  const [, deviating, failing] = OUTCOMES.map((outcome) => scenarios.filter((it) => has(it, outcome)).length);
  const broken = properties.filter(({ rates }) => rates.some(({ outcome }) => outcome === "fail")).length;
  const failures = [failing && counted(failing, "scenario"), broken && `${broken} of the properties`].filter(Boolean);
  const verdict = failures.length
    ? html("h1", { class: "fail" }, `Failures in ${failures.join(" and ")}`)
    : html("h1", {}, html("span", { class: "pass" }, "✓ "), whole ? "Every engine keeps the contract" : "None of these scenarios fails");
  const scope = `${counted(scenarios.length, "scenario")} on ${counted(backends.length, "engine")}, held against mechanics.`;
  const known = deviating ? ` Known deviations in ${deviating}.` : "";
  const below = generated ? ` The rates on ${counted(generated, "generated scene")} are below.` : "";
  const cards = backends.map((backend, place) => {
    const counts = OUTCOMES.map((outcome) => ({
      outcome,
      count: scenarios.filter(({ runs }) => runs[place].outcome === outcome).length,
    }));
    const bars = counts.filter(({ count }) => count)
      .map(({ outcome, count }) => html("span", { class: outcome, style: `flex: ${count}` }));
    const [passes, deviations, fails] = counts.map(({ count }) => count);
    return html("div", { class: "panel card" }, engineLabel(backend), html("div", { class: "bar" }, ...bars),
      html("p", { class: "quiet" }, `${passes} pass · ${deviations} deviate · ${fails} fail`));
  });
  return html("header", {}, html("div", {}, verdict, html("p", { class: "quiet" }, scope + known + below)), ...cards);
}

/** @param {Scenario} scenario */
function matrixRow({ name, description, runs }) {
  const [topic, rest] = name.split("/");
  const link = html("a", { href: `#${name}` }, html("span", { class: "quiet" }, `${topic}/`), rest);
  const marks = runs.map(({ outcome }) => html("td", { class: outcome, title: outcome }, MARKS[outcome]));
  const row = html("tr", { title: description }, html("td", {}, link), ...marks);
  row.onclick = () => { location.hash = name; };
  return row;
}

/** @param {Map<Scenario, HTMLElement>} rows */
function filters(rows) {
  const search = html("input", { type: "search", placeholder: "Search scenarios", "aria-label": "Search" });
  const tier = select("Tier", [["", "Both tiers"], ["contract", "Contract"], ["fidelity", "Fidelity"]]);
  const outcome = select("Outcome", [["", "Any outcome"], ["deviation", "Deviations"], ["fail", "Failures"]]);
  const count = html("output", { class: "quiet" });
  function apply() {
    const words = search.value.toLowerCase().split(/\s+/);
    for (const [scenario, row] of rows) {
      const text = `${scenario.name} ${scenario.description}`.toLowerCase();
      row.hidden = !words.every((word) => text.includes(word))
        || (tier.value !== "" && scenario.tier !== tier.value)
        || (outcome.value !== "" && !has(scenario, outcome.value));
    }
    count.value = `${[...rows.values()].filter((row) => !row.hidden).length} of ${rows.size}`;
  }
  const bar = html("div", { class: "row" }, search, tier, outcome, count);
  bar.oninput = apply;
  apply();
  return bar;
}

/** @param {SuitePage} page */
function abilities({ abilities, backends }) {
  const rows = [...new Set(abilities.map(({ ability }) => ability))]
    .map((name) => [name, ...abilities.filter(({ ability }) => ability === name).map(({ support }) => support)]);
  return html("details", { class: "panel" }, html("summary", {}, "Who supplies what: the engine itself, or its adapter"),
    table(["Ability", ...backends.map(engineLabel)], rows));
}
