import { comparePage } from "report/compare.js";
import { suitePage } from "report/suite.js";

/** @type {SuitePage | ComparePage} */
const page = JSON.parse(document.getElementById("data")?.textContent ?? "");
if (page.kind === "suite") suitePage(page);
else await comparePage(page);
