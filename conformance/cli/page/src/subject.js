// What is worth looking at in a still, and the room that it takes.

import { add, distance, transform } from "report/maths.js";

/** A body that ends this far below both the scenery and its own start has fallen off the level, in m. */
const FALL = 10;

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
    : form.kind === "lathe" ? bounds(form.outline.flatMap(([out, up]) => [[-out, up, -out], [out, up, out]]))
    : form.kind === "plane" ? centered([1, 0, 1])
    : centered([form.radius, form.half_length + (form.kind === "capsule" ? form.radius : 0), form.radius]);
  const all = [0, 1, 2, 3, 4, 5, 6, 7].map((bits) => [0, 1, 2].map((axis) => box[bits >> axis & 1][axis]));
  cornersOf.set(form, all);
  return all;
}

/** @type {(parts: Still["parts"]) => number[][]} */
const points = (parts) => parts.flatMap(({ form, pose }) => corners(form).map((corner) => transform(pose, corner)));

/**
 * A body that falls off the level must not take the camera with it, unless nothing else moves.
 * @param {import("report/film.js").Film[]} films
 * @returns {(still: Still) => Still} Leaves out such a body, and its joints, while it is not above the scenery
 */
export function withoutFallen(films) {
  const scenery = films.flatMap((film) => film.at(0).parts).filter(({ role, sensor }) => role === "fixed" && !sensor);
  const [least, most] = bounds(points(scenery));
  const moving = films.flatMap(({ actors }) => actors).filter(({ role }) => role !== "fixed");
  const fallen = new Set(moving.filter(({ role, values: [, heights] }) => {
    const last = heights[heights.length - 1];
    return role === "dynamic" && least && last < Math.min(least[1], heights[0]) - FALL && heights.every((height) => height >= last);
  }).map(({ body }) => body));
  if (!fallen.size || moving.every(({ body }) => fallen.has(body))) return (still) => still;

  const isEndless = scenery.some(({ form }) => form.kind === "plane");
  /** @param {number[]} point */
  const isAbove = ([x, y, z]) => y >= least[1] && (isEndless || (x >= least[0] && x <= most[0] && z >= least[2] && z <= most[2]));
  return ({ parts, lines }) => ({
    parts: parts.filter(({ body, pose }) => !fallen.has(body) || isAbove(pose)),
    lines: ends(lines).filter(isAbove).flat(),
  });
}

/** @param {Still["lines"]} lines */
const ends = (lines) => Array.from({ length: lines.length / 3 }, (_, end) => lines.slice(3 * end, 3 * end + 3));

/**
 * Nor must one that is flung far from a crowd.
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
  if (marked !== undefined) return bounds(points(parts.filter(({ body }) => body === marked)));
  const moving = parts.filter(({ role }) => role !== "fixed");
  return bounds([...points(moving.length ? withoutStrays(moving) : parts), ...ends(lines)]);
}
