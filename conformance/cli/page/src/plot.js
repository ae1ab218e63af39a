// Plots, as SVG.

import { colorOf, html, svg } from "report/dom.js";

const [HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [160, 54, 14, 8, 22];

/**
 * An axis with round ticks, which maps `values` onto the pixels `from` to `to`.
 * @param {number[]} values
 * @param {number} from
 * @param {number} to
 */
function axis(values, from, to) {
  let least = values.reduce((one, other) => Math.min(one, other), values[0] ?? 0);
  let most = values.reduce((one, other) => Math.max(one, other), least);
  // A span that is only rounding would be all noise.
  const lack = Math.max(1e-6, 1e-5 * Math.abs(most)) - (most - least);
  if (lack > 0) [least, most] = [least - lack / 2, most + lack / 2];
  const decade = 10 ** Math.floor(Math.log10((most - least) / 5));
  const step = decade * ([1, 2, 5].find((factor) => (most - least) / (factor * decade) <= 5) ?? 10);
  const [first, last] = [Math.ceil(least / step - 1e-3), Math.floor(most / step + 1e-3)];
  const ticks = Array.from({ length: last - first + 1 }, (_, place) => Number(((first + place) * step).toPrecision(8)));
  return { ticks, place: (/** @type {number} */ value) => from + (to - from) * (value - least) / (most - least) };
}

/** @param {number} value */
const tickText = (value) => (value && Math.abs(value) < 1e-3 ? value.toExponential() : String(value));

/**
 * Curves over time. They are drawn again for each width, as scaling them would shrink their text.
 * @param {string} title
 * @param {Series[]} series
 */
export function linePlot(title, series) {
  const picture = svg("svg", { width: "100%", height: HEIGHT, role: "img", "aria-label": title });
  const figure = html("figure", {}, html("figcaption", {}, title), picture);
  new ResizeObserver(() => picture.replaceChildren(...curves(series, figure.clientWidth))).observe(figure);
  return figure;
}

/**
 * Earlier curves are wider, so that equal ones all show.
 * @param {Series[]} series
 * @param {number} width
 */
function curves(series, width) {
  const finite = series.map(({ points }) => points.filter((point) => point.every(Number.isFinite)));
  const x = axis(finite.flat().map((point) => point[0]), LEFT, width - RIGHT);
  const y = axis(finite.flat().map((point) => point[1]), HEIGHT - BOTTOM, TOP);
  const rules = y.ticks.flatMap((tick) => [
    svg("path", { class: "grid", d: `M${LEFT} ${y.place(tick)}H${width - RIGHT}` }),
    svg("text", { x: LEFT - 6, y: y.place(tick) + 4, "text-anchor": "end" }, tickText(tick)),
  ]);
  const times = x.ticks.map((tick) =>
    svg("text", { x: x.place(tick), y: HEIGHT - 5, "text-anchor": "middle" }, `${tickText(tick)} s`));
  const lines = series.map(({ color, dashed }, place) => svg("polyline", {
    class: "curve",
    stroke: color,
    "stroke-width": dashed ? 1 : Math.max(1.2, 3.2 - place),
    "stroke-dasharray": dashed ? "4 4" : "none",
    points: finite[place].map(([time, value]) => `${x.place(time).toFixed(1)},${y.place(value).toFixed(1)}`).join(" "),
  }));
  return [...rules, ...times, ...lines];
}

/**
 * A dot for each engine, on a band as wide as the tolerance. One far outside stops at the edge.
 * @param {(Check | undefined)[]} checks
 * @param {string[]} backends
 */
export function tolerancePlot(checks, backends) {
  const [middle, reach, height] = [42, 20, 20];
  const dots = checks.map((check, place) => {
    if (!check) return null;
    const error = (check.measured ?? Infinity) - check.expected;
    const share = error && Math.max(-1.9, Math.min(1.9, error / check.tolerance));
    const cy = height * (place + 1) / (checks.length + 1);
    return svg("circle", { cx: middle + reach * share, cy, r: 3, fill: colorOf(backends[place]) });
  });
  const width = checks.some((check) => check?.tolerance) ? 2 * reach : 8;
  return svg("svg", { width: 2 * middle, height, style: "margin-left: auto", "aria-hidden": "true" },
    svg("rect", { class: "band", x: middle - width / 2, width, height, rx: 3 }),
    svg("path", { class: "grid", d: `M${middle} 0V${height}` }), ...dots);
}
