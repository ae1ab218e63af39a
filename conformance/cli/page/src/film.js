// Reading a film, which src/report/film.rs writes.

import { compose } from "report/maths.js";

const STEPS = 1e4;

/** @type {<S extends Span>(span: S) => S} */
const summed = (span) => ({
  ...span,
  values: span.values.map((changes) => {
    let [value, rate] = [0, 0];
    return changes.map((change) => (value += rate += change) / STEPS);
  }),
});

/**
 * A span's numbers, a `share` of the way from `frame` to the next.
 * @param {Span} span
 * @param {number} frame
 * @param {number} share
 */
function sample({ first, values }, frame, share) {
  const [place, last] = [frame - first, values[0].length - 1];
  if (place < 0 || place > last) return null;
  const [now, next] = [place, Math.min(place + 1, last)].map((at) => values.map((numbers) => numbers[at]));
  const isPose = now.length === 7;
  // A quaternion and its negative are one rotation.
  const isFlipped = isPose && [3, 4, 5, 6].reduce((sum, at) => sum + now[at] * next[at], 0) < 0;
  const mixed = now.map((value, at) => value + share * ((isFlipped && at > 2 ? -next[at] : next[at]) - value));
  const length = Math.hypot(...mixed.slice(3));
  return isPose ? mixed.map((value, at) => (at > 2 ? value / length : value)) : mixed;
}

export class Film {
  /** @param {StoredFilm} stored */
  constructor({ times, shapes, actors, links }) {
    this.times = times;
    this.shapes = shapes;
    this.actors = actors.map(summed);
    this.links = links.map(summed);
    this.duration = times[times.length - 1];
  }

  /**
   * @param {number} time
   * @returns {Still}
   */
  at(time) {
    const frame = Math.max(0, this.times.findLastIndex((start) => start <= time));
    const length = (this.times[frame + 1] ?? Infinity) - this.times[frame];
    const share = length ? (time - this.times[frame]) / length : 0;
    const parts = this.actors.flatMap((actor) => {
      const [pose, { role, body }] = [sample(actor, frame, share), actor];
      return pose ? actor.parts.map((part) =>
        ({ form: this.shapes[part.shape], pose: compose(pose, part.pose), role, body, sensor: part.sensor })) : [];
    });
    const lines = this.links.flatMap((link) => {
      const points = sample(link, frame, share);
      return points ? [0, 3, 6].flatMap((start) => points.slice(start, start + 6)) : [];
    });
    return { parts, lines };
  }
}
