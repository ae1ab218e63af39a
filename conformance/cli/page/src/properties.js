// How often each engine breaks each property, on the generated scenes.

import { counted, engineLabel, html, notice, table } from "report/dom.js";

/** @param {SuitePage} page */
export function propertiesView({ properties, generated, backends }) {
  const rows = properties.map(({ name, statement, rates }) => [
    html("span", {}, name, " ", html("span", { class: "quiet" }, statement)),
    ...rates.map(({ outcome, shown }) => html("span", { class: outcome }, shown)),
  ]);
  const notices = properties.flatMap(({ name, rates }) => rates.flatMap(({ outcome, message }, place) =>
    message === null ? [] : [notice(outcome, `${name} on ${backends[place]}`, message)]));
  return html("section", { class: "panel stack properties" },
    html("h2", {}, "Properties"),
    html("p", { class: "quiet" },
      `Of ${counted(generated, "generated scene")}, those that break a property, over those that it applies to.`),
    table(["Property", ...backends.map(engineLabel)], rows), ...notices);
}
