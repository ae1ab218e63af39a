// Two engines of a comparison: their verdict, and what differs.

import { verdict } from "report/differences.js";
import { button, colorOf, engineLabel, html, seconds, table } from "report/dom.js";
import { linePlot } from "report/plot.js";

/** The most bodies, and the most events and refusals, that are listed for a pair. */
const LISTED = 200;

/** @type {(gap: Gap) => string} */
export const gapText = ({ distance, angle }) => `${distance.toFixed(3)}\u00a0m, ${(angle * 180 / Math.PI).toFixed(1)}°`;

/** @param {Findings} findings */
export function verdictLine(findings) {
  const [{ word, tone, grounds }, [one, other]] = [verdict(findings), findings.backends.map(engineLabel)];
  return html("p", {}, one, " and ", other, " ", html("strong", { class: tone }, word), html("span", { class: "quiet" }, `: ${grounds}`));
}

/**
 * @param {Findings} findings
 * @param {Gap} threshold
 * @param {Seek} seek
 */
export function pairView(findings, threshold, seek) {
  const { backends, parted, incidents, distances: points } = findings;
  const limit = { color: "#fff", dashed: true, points: points.map(([time]) => [time, threshold.distance]) };
  return html("section", { class: "panel stack" },
    verdictLine(findings),
    parted.length > 0 && bodies(parted.slice(0, LISTED), seek),
    ...incidents.slice(0, LISTED).map(({ time, text }) => html("p", { class: "notice deviation" },
      button(`At ${seconds(time)}`, () => seek(time), { class: "link" }), html("span", {}, `, ${text}`))),
    Math.max(parted.length, incidents.length) > LISTED && html("p", { class: "quiet" }, "--json lists the rest."),
    linePlot("Greatest distance less travel allowance (m), threshold dashed", [{ color: colorOf(backends[1]), points }, limit]));
}

/**
 * @param {Findings["parted"]} parted
 * @param {Seek} seek
 */
function bodies(parted, seek) {
  const cells = parted.map(({ name, time, greatest, last, beyond_spread }) => [
    html("button", { class: "link" }, name), seconds(time), gapText(greatest), gapText(last),
    html("span", { class: beyond_spread ? "deviation" : "quiet" }, beyond_spread ? "engine" : "chaos"),
  ]);
  const element = table(["Body", "From", "Greatest gap", "Last gap", "Cause"], cells, "bodies");
  element.querySelectorAll("tbody tr").forEach((row, place) => {
    const { time, body } = parted[place];
    row.setAttribute("data-body", String(body));
    row.addEventListener("click", () => seek(time, body));
  });
  return element;
}

/**
 * Highlights a body's rows in every pair's table.
 * @param {number} [body]
 */
export function markRows(body) {
  for (const row of document.querySelectorAll(".bodies tbody tr")) {
    row.ariaCurrent = row.getAttribute("data-body") === String(body) ? "true" : null;
  }
}
