// Vectors, poses and cameras. Matrices are by column.

/** @type {(one: number[], other: number[], scale?: number) => Vector} */
export const add = ([x, y, z], other, scale = 1) => [x + scale * other[0], y + scale * other[1], z + scale * other[2]];

/** @type {(one: number[], other: number[]) => number} */
export const dot = ([x, y, z], other) => x * other[0] + y * other[1] + z * other[2];

/** @type {(one: number[], other: number[]) => Vector} */
export const cross = ([x, y, z], [u, v, w]) => [y * w - z * v, z * u - x * w, x * v - y * u];

/** @type {(one: number[], other: number[]) => number} */
export const distance = (one, other) => Math.hypot(...add(one, other, -1));

/** @type {(vector: number[]) => Vector} */
export const normalize = (vector) => add([0, 0, 0], vector, 1 / (Math.hypot(...vector) || 1));

/** @type {(pose: Pose, point: number[]) => Vector} */
export function transform(pose, point) {
  const axis = pose.slice(3, 6);
  const turned = add(point, cross(axis, add(cross(axis, point), point, pose[6])), 2);
  return add(pose, turned);
}

/** @type {(outer: Pose, inner: Pose) => Pose} */
export function compose(outer, inner) {
  const [one, other] = [outer.slice(3, 6), inner.slice(3, 6)];
  const axis = add(add(cross(one, other), one, inner[6]), other, outer[6]);
  return [...transform(outer, inner), ...axis, outer[6] * inner[6] - dot(one, other)];
}

/**
 * The right, up and backward directions of a camera.
 * @param {{ yaw: number, pitch: number }} view
 */
export function basis({ yaw, pitch }) {
  /** @type {Vector} */
  const back = [Math.sin(yaw) * Math.cos(pitch), Math.sin(pitch), Math.cos(yaw) * Math.cos(pitch)];
  const right = normalize(cross([0, 1, 0], back));
  return [right, cross(back, right), back];
}

/** How many radii a camera stands from what it looks at. */
export const STANDOFF = 3.2;

/**
 * From places relative to the view's centre to the screen, which the view's sphere fills.
 * @param {View} view
 * @param {number} aspect
 */
export function perspective(view, aspect) {
  const [right, up, back] = basis(view);
  const [away, zoom] = [STANDOFF * view.radius, 0.95 * STANDOFF * Math.min(1, aspect)];
  const [near, far] = [away / 30, away * 100];
  const slope = (far + near) / (far - near);
  const columns = [0, 1, 2].flatMap((axis) =>
    [right[axis] * zoom / aspect, up[axis] * zoom, -slope * back[axis], -back[axis]]);
  return [...columns, 0, 0, slope * away - 2 * far * near / (far - near), away];
}

/**
 * Where `point` shows, as shares of the screen from its top left. Nowhere, if it is behind the camera.
 * @param {View} view
 * @param {number} aspect
 * @param {number[]} point
 */
export function project(view, aspect, point) {
  const [matrix, place] = [perspective(view, aspect), add(point, view.center, -1)];
  const [x, y, depth] = [0, 1, 3].map((row) => dot(place, [0, 4, 8].map((column) => matrix[column + row])) + matrix[12 + row]);
  return depth > 0 ? [0.5 + 0.5 * x / depth, 0.5 - 0.5 * y / depth] : undefined;
}

/**
 * Like `perspective`, but with parallel rays, for the sun. It sees `depth` radii to either side of the centre.
 * @param {View} view
 * @param {number} depth
 */
export function parallel(view, depth) {
  const [right, up, back] = basis(view);
  const columns = [0, 1, 2].flatMap((axis) => [right[axis], up[axis], -back[axis] / depth, 0]);
  return [...columns.map((element) => element / view.radius), 0, 0, 0, 1];
}
