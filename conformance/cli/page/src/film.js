// Reading a film, which src/report/film.rs writes.

import { add, compose, distance, transform } from "report/maths.js";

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

/**
 * The corners of the box about a shape.
 * @param {Form} form
 */
function corners(form) {
  /** @type {(pick: typeof Math.min, points: number[][]) => number[]} */
  const extreme = (pick, points) => points.reduce((most, point) => most.map((it, at) => pick(it, point[at])), [...points[0]]);
  const most = form.kind === "cuboid" ? form.half_size
    : form.kind === "triangles" ? extreme(Math.max, form.vertices)
    : form.kind === "plane" ? [1, 0, 1]
    : [form.radius, form.half_length + (form.kind === "capsule" ? form.radius : 0), form.radius];
  const least = form.kind === "triangles" ? extreme(Math.min, form.vertices) : most.map((half) => -half);
  return [0, 1, 2, 3, 4, 5, 6, 7].map((bits) => [0, 1, 2].map((axis) => (bits >> axis & 1 ? most : least)[axis]));
}

/**
 * @param {number[][]} points
 * @returns {Sphere}
 */
export function enclose(points) {
  const [least, most] = [Math.min, Math.max].map((pick) =>
    [0, 1, 2].map((axis) => points.reduce((best, point) => pick(best, point[axis]), points[0]?.[axis] ?? 0)));
  return { center: add(least, add(most, least, -1), 0.5), radius: distance(least, most) / 2 };
}

/**
 * One body that falls off the level must not take the camera with it.
 * @param {Still["parts"]} parts
 */
function withoutStrays(parts) {
  if (parts.length < 6) return parts;
  /** @type {(values: number[], share: number) => number} */
  const quantile = (values, share) => values.toSorted((one, other) => one - other)[Math.floor(share * values.length)];
  const middle = [0, 1, 2].map((axis) => quantile(parts.map(({ pose }) => pose[axis]), 0.5));
  const distances = parts.map(({ pose }) => distance(pose, middle));
  const reach = 2.5 * quantile(distances, 0.7);
  return parts.filter((_, place) => distances[place] <= reach);
}

export class Film {
  /** @param {StoredFilm} stored */
  constructor({ times, shapes, actors, links }) {
    this.times = times;
    this.shapes = shapes;
    this.corners = new Map(shapes.map((form) => [form, corners(form)]));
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

  /**
   * Points about what is worth looking at: what moves, or else all.
   * @param {number} time
   */
  subject(time) {
    const { parts, lines } = this.at(time);
    const moving = parts.filter(({ role }) => role !== "fixed");
    const points = (moving.length ? withoutStrays(moving) : parts)
      .flatMap(({ form, pose }) => this.corners.get(form)?.map((corner) => transform(pose, corner)) ?? []);
    for (let start = 0; start < lines.length; start += 3) points.push(add([0, 0, 0], lines.slice(start, start + 3)));
    return points;
  }
}
