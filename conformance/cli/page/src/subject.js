// What is worth looking at in a still, and the room that it takes.

import { add, distance, transform } from "report/maths.js";

/** @type {WeakMap<Form, number[][]>} */
const cornersOf = new WeakMap();

/**
 * The least and the greatest corner of the box about `points`, or none without points.
 * @param {number[][]} points
 */
const bounds = (points) => (points.length ? [Math.min, Math.max] : []).map((pick) =>
  [0, 1, 2].map((axis) => points.reduce((best, point) => pick(best, point[axis]), points[0][axis])));

/**
 * @param {number[][]} points
 * @returns {Sphere | undefined}
 */
export function enclose(points) {
  const [least, most] = bounds(points);
  return least && { center: add(least, add(most, least, -1), 0.5), radius: distance(least, most) / 2 };
}

/**
 * The corners of the box about a shape.
 * @param {Form} form
 */
function corners(form) {
  const known = cornersOf.get(form);
  if (known) return known;
  /** @type {(half: number[]) => number[][]} */
  const centered = (half) => [half.map((size) => -size), half];
  const box = form.kind === "cuboid" ? centered(form.half_size)
    : form.kind === "triangles" ? bounds(form.vertices)
    : form.kind === "plane" ? centered([1, 0, 1])
    : centered([form.radius, form.half_length + (form.kind === "capsule" ? form.radius : 0), form.radius]);
  const all = [0, 1, 2, 3, 4, 5, 6, 7].map((bits) => [0, 1, 2].map((axis) => box[bits >> axis & 1][axis]));
  cornersOf.set(form, all);
  return all;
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

/**
 * The bounds of the marked body. Without one, they are those of what moves, or else of all.
 * @param {Still} still
 * @param {number} [marked]
 */
export function subject({ parts, lines }, marked) {
  /** @type {(parts: Still["parts"]) => number[][]} */
  const points = (parts) => parts.flatMap(({ form, pose }) => corners(form).map((corner) => transform(pose, corner)));
  if (marked !== undefined) return bounds(points(parts.filter(({ body }) => body === marked)));
  const moving = parts.filter(({ role }) => role !== "fixed");
  const ends = Array.from({ length: lines.length / 3 }, (_, end) => lines.slice(3 * end, 3 * end + 3));
  return bounds([...points(moving.length ? withoutStrays(moving) : parts), ...ends]);
}
