// The page for a user's file.

import { findings, whoDiffers } from "report/differences.js";
import { button, html, seconds, unpack } from "report/dom.js";
import { gapText, markRows, pairView, verdictLine } from "report/pair.js";
import { replay } from "report/replay.js";

/** @param {ComparePage} page */
export async function comparePage(page) {
  const { file, backends, steps, dt, threshold } = page;
  document.title = `${file} on ${backends.join(", ")}`;
  const pairs = findings(page);
  const names = new Map(page.pairs.flatMap(({ bodies }) => bodies).map(({ body, name }) => [body, name]));
  const { element, seek } = replay([{ name: file, films: await unpack(page.films) }], backends, { names, changed: markRows });
  const rule = `A body parts ways beyond ${gapText(threshold)}, after an allowance of ${Math.round(100 * page.travel_allowance)}% of its travel. `
    + "That is put down to chaos if a minute nudge parts it about as far on one engine, unless two or more others are steady and agree.";
  const isEmpty = pairs.every(({ moving, differs }) => !moving && !differs);
  document.body.append(
    html("header", {}, html("div", {},
      isEmpty ? html("h1", {}, "Nothing moves, so there is nothing to compare") : headline(pairs, seek),
      html("p", {}, `${file}, for ${seconds(steps * dt)}`),
      !isEmpty && html("div", { class: "verdicts" }, ...pairs.map(verdictLine)),
      html("p", { class: "quiet" }, isEmpty ? "A model without physics data is a fixed level, unless --model says otherwise." : rule))),
    html("main", { class: "comparison" },
      html("div", { class: "panel" }, element),
      !isEmpty && html("div", { class: "stack" }, ...pairs.map((pair) => pairView(pair, threshold, seek)))));
}

/**
 * Which engines differ, and where first.
 * @param {Findings[]} pairs
 * @param {Seek} seek
 */
function headline(pairs, seek) {
  const { first } = pairs[0];
  if (!first) return html("h1", {}, html("span", { class: "pass" }, "✓ "), "Nothing differs beyond chaos");
  return html("h1", {}, html("span", { class: "deviation" }, whoDiffers(pairs.filter(({ differs }) => differs))), " ",
    button(`First at ${seconds(first.time)}: ${first.text}`, () => seek(first.time, first.body), { class: "link" }));
}
