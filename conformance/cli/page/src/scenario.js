// One scenario: what it checks, its replay, its plots and its numbers.

import { colorOf, engineLabel, html, notice, select, table } from "report/dom.js";
import { TIERS } from "report/legend.js";
import { linePlot, tolerancePlot } from "report/plot.js";
import { replay } from "report/replay.js";

/**
 * @param {Scenario} scenario
 * @param {Take[]} takes
 * @param {string[]} backends
 */
export function scenarioView({ name, tier, description, formula, code, runs }, takes, backends) {
  const filmed = Object.keys(takes[0].films).length;
  const scenes = Object.keys(takes[0].films)
    .filter((scene) => takes[0].films[scene].actors.length)
    .map((scene) => ({
      name: `World ${Number(scene) + 1} of ${takes[0].scenes}${takes[0].scenes > filmed ? ` (${filmed} filmed)` : ""}`,
      films: takes.map(({ films }) => films[scene]),
    }));
  return html("div", { class: "stack" },
    html("div", {},
      html("div", { class: "row" }, html("h2", { tabindex: -1 }, name), html("span", { class: "tag", title: TIERS[tier] }, tier)),
      html("p", {}, description)),
    formula && html("p", { class: "formula" }, formula),
    scenes.length > 0 && replay(scenes, backends).element,
    curves(takes, backends),
    ...runs.flatMap((run, place) => shortfalls(run, backends[place])),
    checks(runs, backends),
    code && html("details", {}, html("summary", {}, "The scenario's code"), html("pre", {}, code)));
}

/**
 * @param {Scenario["runs"][number]} run
 * @param {string} backend
 */
function shortfalls({ checks, error }, backend) {
  const notices = checks.filter(({ message }) => message).map(({ name, outcome, message }) =>
    notice(outcome, `${outcome === "fail" ? "Failure" : "Known deviation"} on ${backend}: ${name}`, message ?? ""));
  return error ? [...notices, notice("fail", `Failure on ${backend}`, error)] : notices;
}

/**
 * A curve is shown twice, as engines that are right lie on top of each other.
 * @param {Take[]} takes
 * @param {string[]} backends
 */
function curves(takes, backends) {
  const all = takes.map((take) => take.curves).reduce((most, own) => (own.length > most.length ? own : most));
  if (!all.length) return null;
  const choice = select("Plot", all.map(({ name }, place) => [place, name]));
  const plots = html("div", { class: "plots" });
  function draw() {
    const { name, unit } = all[Number(choice.value)];
    const own = takes.map((take) => take.curves[Number(choice.value)]?.samples ?? []);
    /** @type {(value: (sample: Vector) => number) => Series[]} */
    const series = (value) => own.map((samples, place) =>
      ({ color: colorOf(backends[place]), points: samples.map((sample) => [sample[0], value(sample)]) }));
    const longest = own.reduce((most, samples) => (samples.length > most.length ? samples : most));
    const exact = { color: "#fff", dashed: true, points: longest.map(([time, , expected]) => [time, expected]) };
    plots.replaceChildren(
      linePlot(`${name} (${unit}), with the closed form dashed`, [...series((sample) => sample[1]), exact]),
      linePlot(`Error against the closed form (${unit})`, series((sample) => sample[1] - sample[2])));
  }
  choice.onchange = draw;
  draw();
  return html("div", { class: "stack" }, all.length > 1 && html("div", {}, choice), plots);
}

/** @param {string} text In a narrow column, it breaks before its tolerance rather than before its unit */
function expectedValue(text) {
  const [value, tolerance] = text.split(/(?=±)/);
  return html("span", {}, value, tolerance && html("span", { class: "tolerance" }, tolerance));
}

/**
 * An expected value may depend on the run, as a force does on where a body has settled. Then each engine has its own.
 * @param {Scenario["runs"]} runs
 * @param {string[]} backends
 */
function checks(runs, backends) {
  const names = new Set(runs.flatMap((run) => run.checks).map(({ name }) => name));
  const rows = [...names].map((name) => {
    const own = runs.map((run) => run.checks.find((check) => check.name === name));
    const expected = [...new Set(own.flatMap((check) => check?.shown[0] ?? []))];
    const isShared = expected.length === 1;
    const cells = own.map((check) => (check
      ? html("span", { class: check.outcome === "pass" ? "" : check.outcome },
        check.shown[1], !isShared && html("small", { class: "quiet" }, "expected ", expectedValue(check.shown[0])))
      : "–"));
    return [name, isShared ? expectedValue(expected[0]) : html("span", { class: "quiet" }, "by engine"), ...cells, tolerancePlot(own, backends)];
  });
  return rows.length > 0 && table(["Check", "Expected", ...backends.map(engineLabel), "Tolerance"], rows, "checks");
}
