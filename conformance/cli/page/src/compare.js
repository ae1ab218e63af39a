// The page for a user's file.

import { colorOf, counted, engineLabel, html, notice, table, unpack } from "report/dom.js";
import { linePlot } from "report/plot.js";
import { replay } from "report/replay.js";

/** The most bodies, events and refusals that are listed for a pair. */
const LISTED = 200;

/** @type {(gap: Gap) => string} */
const gapText = ({ distance, angle }) => `${distance.toFixed(3)} m, ${(angle * 180 / Math.PI).toFixed(1)}°`;

/** @param {ComparePage} page */
export async function comparePage(page) {
  const { file, backends, steps, dt, threshold, pairs, differs } = page;
  document.title = `${file} on ${backends.join(", ")}`;
  const verdict = differs.includes(true)
    ? html("h1", { class: "deviation" }, "The engines differ here")
    : html("h1", {}, html("span", { class: "pass" }, "✓ "), "Nothing differs beyond chaos");
  const rule = `${counted(steps, "step")}, ${(steps * dt).toFixed(2)} s. A body parts ways beyond `
    + `${gapText(threshold)}. That is put down to chaos if a minute nudge parts it about as far on one engine.`;
  document.body.append(
    html("header", {}, html("div", {}, verdict, html("p", {}, file), html("p", { class: "quiet" }, rule))),
    html("main", { class: "stack" },
      html("div", { class: "panel" }, replay([{ name: file, films: await unpack(page.films) }], backends)),
      ...pairs.map((_, place) => pairView(page, place))));
}

/**
 * @param {ComparePage} page
 * @param {number} place
 */
function pairView({ pairs, differs, distances, threshold }, place) {
  const { backends, bodies, events, refusals } = pairs[place];
  const parted = bodies.flatMap((body) => (body.parted ? [{ ...body, ...body.parted }] : []))
    .sort((one, other) => Number(other.beyond_spread) - Number(one.beyond_spread) || one.step - other.step);
  const rows = parted.slice(0, LISTED).map(({ name, time, greatest, last, beyond_spread }) => [
    name, `${time.toFixed(2)} s`, gapText(greatest), gapText(last),
    html("span", { class: beyond_spread ? "deviation" : "quiet" }, beyond_spread ? "engine" : "chaos"),
  ]);
  const points = distances[place];
  const limit = { color: "#fff", dashed: true, points: points.map(([time]) => [time, threshold.distance]) };
  const alone = [
    ...events.filter((it) => it.beyond_spread).map((it) => ({ ...it, text: `${it.event}: ${it.bodies.join(", ")}` })),
    ...refusals.map((it) => ({ ...it, text: `a call is refused: ${it.error}` })),
  ];
  return html("section", { class: "panel stack" },
    html("div", { class: "row" }, ...backends.map(engineLabel),
      html("span", { class: differs[place] ? "deviation" : "pass" }, differs[place] ? "differ" : "agree"),
      html("span", { class: "quiet" }, `${parted.length} of ${bodies.length} moving bodies part ways`)),
    html("div", { class: "plots" },
      linePlot("Greatest distance (m), with the threshold dashed", [{ color: colorOf(backends[1]), points }, limit]),
      html("div", { class: "stack" },
        rows.length > 0 && table(["Body", "From", "Greatest gap", "Last gap", "Cause"], rows),
        ...alone.slice(0, LISTED).map((it) => notice("deviation", `Step ${it.step}, only on ${it.backend}`, it.text)),
        Math.max(parted.length, alone.length) > LISTED && html("p", { class: "quiet" }, "--json lists the rest."))));
}
