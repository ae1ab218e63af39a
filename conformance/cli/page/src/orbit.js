// Moving the camera, by pointer and by keyboard.

import { add, basis } from "report/maths.js";

export const ORBIT_HELP = "Drag or use the arrow keys to orbit, with Shift to pan. Ctrl and the wheel, or + and −, zoom. 0 resets.";

/** @type {{ yaw: number, pitch: number, zoom: number, pan: Vector }} */
const START = { yaw: 0.45, pitch: 0.33, zoom: 1, pan: [0, 0, 0] };

/**
 * The drag that each key stands for, in pixels.
 * @type {Record<string, [number, number]>}
 */
const DRAGS = { ArrowLeft: [-16, 0], ArrowRight: [16, 0], ArrowUp: [0, -16], ArrowDown: [0, 16] };

/** @type {Record<string, number>} */
const ZOOMS = { "+": -1, "=": -1, "-": 1 };

/** The user's changes to a view. */
export class Orbit {
  /**
   * @param {HTMLElement} surface
   * @param {() => void} changed
   */
  constructor(surface, changed) {
    this.surface = surface;
    this.changed = changed;
    this.turn = START;
    surface.onpointerdown = (event) => surface.setPointerCapture(event.pointerId);
    surface.oncontextmenu = (event) => event.preventDefault();
    surface.onpointermove = ({ buttons, shiftKey, movementX, movementY }) => {
      if (buttons) this.drag(movementX, movementY, shiftKey || buttons > 1);
    };
    surface.onwheel = (event) => {
      // The wheel alone scrolls the page. A pinch on a touchpad comes with `ctrlKey`.
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(Math.max(-0.5, Math.min(0.5, event.deltaY / 30)));
    };
    surface.onkeydown = (event) => {
      const { key, shiftKey, altKey, ctrlKey, metaKey } = event;
      if (altKey || ctrlKey || metaKey) return;
      if (key in DRAGS) this.drag(...DRAGS[key], shiftKey);
      else if (key in ZOOMS) this.zoom(ZOOMS[key]);
      else if (key === "0") this.set(START);
      else return;
      event.preventDefault();
    };
  }

  /** @param {Partial<typeof START>} change */
  set(change) {
    this.turn = { ...this.turn, ...change };
    this.changed();
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {boolean} isPan
   */
  drag(x, y, isPan) {
    const { yaw, pitch, zoom, pan } = this.turn;
    const [[right, up], scale] = [basis(this.turn), 2 * zoom / this.surface.clientHeight];
    this.set(isPan
      ? { pan: add(add(pan, right, -x * scale), up, y * scale) }
      : { yaw: yaw - 0.008 * x, pitch: Math.max(-1.5, Math.min(1.5, pitch + 0.008 * y)) });
  }

  /** @param {number} steps Outwards */
  zoom(steps) {
    this.set({ zoom: Math.max(0.01, Math.min(30, this.turn.zoom * 1.25 ** steps)) });
  }

  /** Undoes the zoom and the pan, which were meant for another subject. */
  recenter() {
    this.set({ zoom: START.zoom, pan: START.pan });
  }

  /**
   * @param {Sphere} framed
   * @returns {View}
   */
  view({ center, radius }) {
    const { yaw, pitch, zoom, pan } = this.turn;
    return { yaw, pitch, center: add(center, pan, radius), radius: radius * zoom };
  }
}
