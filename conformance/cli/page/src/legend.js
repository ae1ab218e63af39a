// What the suite's marks and tiers mean.

import { html } from "report/dom.js";

/** @type {Record<Outcome, { mark: string, name: string, meaning: string }>} */
export const OUTCOMES = {
  pass: { mark: "✓", name: "pass", meaning: "Every check is within its tolerance." },
  deviation: { mark: "≈", name: "known deviation", meaning: "The engine misses a fidelity check, for a cause that is listed." },
  fail: { mark: "✗", name: "failure", meaning: "Any other miss, or an error." },
};

/** @type {Record<Tier, string>} */
export const TIERS = {
  contract: "What the API promises. Every engine must pass.",
  fidelity: "Textbook mechanics, to within what a player would notice. An engine may have known deviations.",
};

export function legend() {
  const marks = Object.entries(OUTCOMES).map(([outcome, { mark, name, meaning }]) =>
    ({ label: () => html("span", {}, html("span", { class: outcome }, mark), ` ${name}`), meaning }));
  const tiers = Object.entries(TIERS).map(([tier, meaning]) => ({ label: () => `${tier} tier`, meaning }));
  const terms = [...marks, ...tiers].flatMap(({ label, meaning }) => [html("dt", {}, label()), html("dd", {}, meaning)]);
  return html("details", { class: "legend" },
    html("summary", {}, ...marks.map(({ label }) => label()), html("span", {}, "tiers")), html("dl", {}, ...terms));
}
