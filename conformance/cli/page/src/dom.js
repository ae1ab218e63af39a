// Building the page. Text only ever becomes text nodes, so no name can become markup.

/** @typedef {Node | string | null | false} Child */

/** @type {Record<string, string>} */
const COLORS = { native: "#ff9f43", rapier: "#54b4ff", ode: "#c792ff" };

/** @param {string} backend */
export const colorOf = (backend) => COLORS[backend] ?? "#7fe0d0";

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {string} backend */
export const engineLabel = (backend) =>
  html("span", { class: "engine", style: `--engine: ${colorOf(backend)}` }, backend);

/**
 * @param {Child[]} head
 * @param {Child[][]} rows
 * @param {string} kind Its class
 */
export function table(head, rows, kind = "") {
  /** @type {(tag: "th" | "td", cells: Child[]) => HTMLElement} */
  const row = (tag, cells) => html("tr", {}, ...cells.map((cell) => html(tag, {}, cell)));
  const body = html("tbody", {}, ...rows.map((cells) => row("td", cells)));
  return html("div", { class: `table ${kind}` }, html("table", {}, html("thead", {}, row("th", head)), body));
}

/**
 * @param {string} label
 * @param {[value: string | number, text: string][]} options
 */
export const select = (label, options) =>
  html("select", { "aria-label": label }, ...options.map(([value, text]) => html("option", { value }, text)));

/**
 * @param {Child} label
 * @param {() => void} action
 * @param {Record<string, string>} attributes
 */
export const button = (label, action, attributes = {}) => Object.assign(html("button", attributes, label), { onclick: action });

/**
 * @param {Outcome} outcome
 * @param {string} title
 * @param {Child} text
 */
export const notice = (outcome, title, text) =>
  html("div", { class: `notice ${outcome}` }, html("h3", {}, title), html("p", {}, text));

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} time */
export const seconds = (time) => `${time.toFixed(2)} s`;

/** @param {string} packed JSON, deflated, as base64 */
export function unpack(packed) {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length).map((_, place) => text.charCodeAt(place));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}
