// The suite's page: the verdict, and the scenario that the address names.

import { button, counted, engineLabel, html, table, unpack } from "report/dom.js";
import { filters } from "report/filters.js";
import { legend } from "report/legend.js";
import { matrix } from "report/matrix.js";
import { propertiesView } from "report/properties.js";
import { scenarioView } from "report/scenario.js";

/** @type {Outcome[]} */
const OUTCOMES = ["pass", "deviation", "fail"];

/** @type {(scenario: Scenario, outcome: string) => boolean} */
const has = (scenario, outcome) => scenario.runs.some((run) => run.outcome === outcome);

/** @param {SuitePage} page */
export function suitePage(page) {
  const { scenarios, backends } = page;
  const list = matrix(page, async ({ name }, isByKey) => {
    if (addressed() !== name) history.pushState(null, "", `#${name}`);
    await show();
    if (isByKey) detail.querySelector("h2")?.focus({ preventScroll: true });
  });
  const nav = html("nav", { class: "panel" }, filters(page, list.list), legend(), list.element);
  const back = button("↑ Scenarios", () => {
    nav.scrollIntoView({ block: "nearest" });
    list.focus();
  }, { class: "back" });
  const detail = html("main", { class: "panel" });
  detail.onkeydown = ({ key }) => { if (key === "Escape") back.click(); };
  document.body.append(header(page), html("div", { class: "columns" }, nav, detail),
    page.generated ? propertiesView(page) : "", abilities(page));

  let turn = 0;
  async function show() {
    const [name, own] = [addressed(), ++turn];
    const scenario = name ? scenarios.find((it) => it.name === name)
      : scenarios.find((it) => has(it, "fail")) ?? scenarios.find((it) => has(it, "deviation")) ?? scenarios[0];
    list.mark(scenario);
    const takes = scenario && await unpack(scenario.reel);
    if (own !== turn) return;
    detail.replaceChildren(back, scenario ? scenarioView(scenario, takes, backends) : missing(name));
    const { top } = detail.getBoundingClientRect();
    if (name && (top < 0 || top > innerHeight / 4)) detail.scrollIntoView();
  }
  addEventListener("hashchange", show);
  void show();
}

/** The name after the `#` of the address. */
function addressed() {
  const name = location.hash.slice(1);
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

/** @param {string} name */
const missing = (name) => html("div", {},
  html("h2", {}, "No such scenario"), html("p", {}, `This report has none named “${name}”. Choose one from the list.`));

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
      html("p", { class: "quiet" }, ...[`${passes} pass`, `${deviations} deviate`, `${fails} fail`].map((text) => html("span", {}, text))));
  });
  return html("header", {}, html("div", {}, verdict, html("p", { class: "quiet" }, scope + known + below)),
    html("div", { class: "cards" }, ...cards));
}

/** @param {SuitePage} page */
function abilities({ abilities, backends }) {
  const rows = [...new Set(abilities.map(({ ability }) => ability))]
    .map((name) => [name, ...abilities.filter(({ ability }) => ability === name).map(({ support }) => support)]);
  return html("details", { class: "panel" }, html("summary", {}, "Who supplies what: the engine itself, or its adapter"),
    table(["Ability", ...backends.map(engineLabel)], rows));
}
