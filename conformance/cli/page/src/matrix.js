// The scenarios, with each engine's outcome. It is one tab stop, within which the arrow keys move.

import { engineLabel, html } from "report/dom.js";
import { OUTCOMES } from "report/legend.js";

/**
 * How many rows each key moves.
 * @type {Record<string, number>}
 */
const MOVES = { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10, Home: -Infinity, End: Infinity };

/**
 * @param {SuitePage} page
 * @param {(scenario: Scenario, isByKey: boolean) => void} open
 */
export function matrix({ scenarios, backends }, open) {
  const rows = new Map(scenarios.map((scenario) => [scenario, matrixRow(scenario, open)]));
  const head = html("tr", {}, ...["Scenario", ...backends.map(engineLabel)].map((cell) => html("th", {}, cell)));
  const body = html("tbody");
  const element = html("div", { class: "matrix" }, html("table", {}, html("thead", {}, head), body));

  const links = () => [...body.querySelectorAll("a")];
  /** @type {HTMLElement | undefined} */
  let tabStop;
  /** @param {Element | null} [wanted] By default the open scenario. The first stands in for one that is not listed */
  function moveTabStop(wanted = body.querySelector("[aria-current] a")) {
    if (tabStop) tabStop.tabIndex = -1;
    tabStop = links().find((link) => link === wanted) ?? links()[0];
    if (tabStop) tabStop.tabIndex = 0;
  }
  body.addEventListener("focusin", () => moveTabStop(document.activeElement));
  body.onkeydown = (event) => {
    if (!(event.key in MOVES) || !tabStop || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const all = links();
    const place = all.findIndex((link) => link === tabStop) + MOVES[event.key];
    all[Math.max(0, Math.min(all.length - 1, place))].focus();
  };

  return {
    element,
    focus: () => tabStop?.focus(),
    /** @type {(listed: Scenario[], columns: string[]) => void} */
    list(listed, columns) {
      body.replaceChildren(...listed.flatMap((scenario) => rows.get(scenario) ?? []));
      for (const { cells } of [head, ...body.rows]) {
        backends.forEach((backend, place) => { cells[place + 1].hidden = !columns.includes(backend); });
      }
      element.scrollTop = 0;
      moveTabStop();
    },
    /** @param {Scenario | undefined} scenario The one that is open */
    mark(scenario) {
      for (const [other, row] of rows) row.ariaCurrent = other === scenario ? "true" : null;
      moveTabStop();
      const row = scenario && rows.get(scenario);
      if (!row?.isConnected) return;
      const top = row.offsetTop - element.scrollTop;
      if (top < head.offsetHeight || top + row.offsetHeight > element.clientHeight) element.scrollTop += top - element.clientHeight / 3;
    },
  };
}

/**
 * @param {Scenario} scenario
 * @param {(scenario: Scenario, isByKey: boolean) => void} open
 */
function matrixRow(scenario, open) {
  const [topic, rest] = scenario.name.split("/");
  const link = html("a", { href: `#${scenario.name}`, tabindex: -1 }, html("span", { class: "quiet" }, `${topic}/`), html("wbr"), rest);
  const marks = scenario.runs.map(({ outcome }) =>
    html("td", { class: outcome, title: OUTCOMES[outcome].name, "aria-label": OUTCOMES[outcome].name }, OUTCOMES[outcome].mark));
  const row = html("tr", { title: scenario.description }, html("td", {}, link), ...marks);
  row.onclick = (event) => {
    // These open the link in another tab or window.
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    link.focus({ preventScroll: true });
    open(scenario, event.detail === 0);
  };
  return row;
}
