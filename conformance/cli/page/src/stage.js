// The replay's picture: a canvas, under panes that the style sheet lays out and that hold the labels.

import { colorOf, engineLabel, html } from "report/dom.js";
import { add, project } from "report/maths.js";
import { Renderer } from "report/renderer.js";
import { enclose, subject } from "report/subject.js";

// Browsers allow few WebGL contexts, so every replay takes this one over.
export const canvas = html("canvas", { role: "application", "aria-label": "Replay", tabindex: 0 });
const context = canvas.getContext("webgl2", { alpha: false });
export const renderer = context && new Renderer(context);

/** @param {string} backend */
const channels = (backend) => [1, 3, 5].map((start) => parseInt(colorOf(backend).slice(start, start + 2), 16) / 255);

/** @param {number} length In CSS pixels */
const pixels = (length) => Math.round(length * devicePixelRatio);

export const isResized = () => canvas.width !== pixels(canvas.clientWidth) || canvas.height !== pixels(canvas.clientHeight);

export class Stage {
  /** @param {Renderer} renderer */
  constructor(renderer) {
    this.renderer = renderer;
    this.element = html("div", { class: "stage" }, canvas);
    /** @type {{ element: HTMLElement, marker: HTMLElement, colors: number[][] }[]} */
    this.panes = [];
  }

  /** @param {string[][]} groups The backends of each pane */
  arrange(groups) {
    for (const { element } of this.panes) element.remove();
    this.panes = groups.map((backends) => {
      const marker = html("span", { class: "marker", hidden: "" });
      return { element: html("div", { class: "pane" }, ...backends.map(engineLabel), marker), marker, colors: backends.map(channels) };
    });
    this.element.append(...this.panes.map(({ element }) => element));
  }

  /**
   * @param {Still[][]} stills By pane, and then by backend
   * @param {View[]} views By pane
   * @param {number} tile The side of the ground's squares, in m
   * @param {{ body: number, name: string }} [marked]
   */
  draw(stills, views, tile, marked) {
    if (isResized()) [canvas.width, canvas.height] = [canvas.clientWidth, canvas.clientHeight].map(pixels);
    /** @type {Pane[]} */
    const panes = this.panes.map(({ element: { offsetLeft, offsetTop, offsetWidth, offsetHeight }, colors }, place) => ({
      layers: stills[place].map((still, layer) => ({ still, color: colors[layer] })),
      view: views[place],
      box: [pixels(offsetLeft), canvas.height - pixels(offsetTop + offsetHeight), pixels(offsetWidth), pixels(offsetHeight)],
    }));
    this.renderer.draw(panes, tile, marked?.body);
    this.panes.forEach(({ marker }, place) => {
      const spot = marked && spotAbove(marked.body, panes[place]);
      marker.hidden = !spot;
      if (spot) [marker.textContent, marker.style.left, marker.style.top] = [marked.name, `${100 * spot[0]}%`, `${100 * spot[1]}%`];
    });
  }
}

/**
 * Where in a pane the top of a body shows, if it does.
 * @param {number} body
 * @param {Pane} pane
 */
function spotAbove(body, { layers, view, box }) {
  const bounds = layers.map(({ still }) => subject(still, body)).find(({ length }) => length) ?? [];
  const center = enclose(bounds)?.center;
  return center && project(view, box[2] / box[3], add(center, [0, bounds[1][1] - center[1], 0]));
}
