// What a comparison found, in order and in words.

import { counted } from "report/dom.js";

/** @type {(one: { time: number }, other: { time: number }) => number} */
const byTime = (one, other) => one.time - other.time;

/** @type {(names: Iterable<string>) => string} */
const listed = (names) => new Intl.ListFormat("en-GB").format(names);

/**
 * The findings for each pair: first those that differ, the earliest first.
 * @param {ComparePage} page
 * @returns {Findings[]}
 */
export function findings({ pairs, differs, distances }) {
  const all = pairs.map(({ backends, bodies, events, refusals }, place) => {
    // A recording's steps need not be equally long.
    const timeAfter = (/** @type {number} */ step) => distances[place][step][0];
    const parted = bodies.flatMap((body) => (body.parted ? [{ ...body, time: body.parted.time }] : []))
      .sort((one, other) => Number(other.beyond_spread) - Number(one.beyond_spread) || byTime(one, other));
    const incidents = [
      ...events.filter((it) => it.beyond_spread).map(({ step, backend, event, bodies }) =>
        ({ time: timeAfter(step), text: `only on ${backend}, ${event}: ${bodies.join(", ")}` })),
      ...refusals.map(({ step, backend, error }) =>
        ({ time: timeAfter(step - 1), text: `only on ${backend}, a call is refused: ${error}` })),
    ].sort(byTime);
    const blamed = parted.filter((it) => it.beyond_spread).map(({ time, name, body }) => ({ time, text: `${name} parts ways`, body }));
    const first = [...blamed, ...incidents].sort(byTime).at(0);
    return { backends, differs: differs[place], moving: bodies.length, parted, incidents, first, distances: distances[place] };
  });
  return all.sort((one, other) => (one.first && other.first ? byTime(one.first, other.first) : Number(other.differs) - Number(one.differs)));
}

/**
 * Which engines differ. One that is in every such pair is the odd one out.
 * @param {Findings[]} differing
 */
export function whoDiffers(differing) {
  const engines = [...new Set(differing.flatMap(({ backends }) => backends))];
  const odd = engines.find((engine) => differing.every(({ backends }) => backends.includes(engine)));
  return odd && engines.length > 2
    ? `${odd} differs from ${listed(engines.filter((engine) => engine !== odd))}`
    : `${listed(engines)} differ`;
}

/**
 * A pair's verdict, its class and its grounds. Only a pair in which no body parts ways agrees.
 * @param {Findings} findings
 */
export function verdict({ differs, moving, parted, incidents }) {
  const blamed = parted.filter((it) => it.beyond_spread).length;
  /** @type {(count: number) => string} */
  const part = (count) => `${count} of ${moving} moving bodies ${count === 1 ? "parts" : "part"} ways`;
  if (!differs) {
    return parted.length
      ? { word: "differ only by chaos", tone: "", grounds: `${part(parted.length)}, as after a nudge` }
      : { word: "agree", tone: "pass", grounds: "no body parts ways" };
  }
  const grounds = [
    blamed > 0 && `${part(blamed)} beyond chaos`,
    parted.length > blamed && `${parted.length - blamed} by chaos`,
    incidents.length > 0 && `${counted(incidents.length, "event")} on one engine alone`,
  ];
  return { word: "differ", tone: "deviation", grounds: grounds.filter(Boolean).join("; ") };
}
