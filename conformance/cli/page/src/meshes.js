// The triangles of shapes: six numbers to a corner, its position and its normal.

import { add, cross, normalize } from "report/maths.js";

const SEGMENTS = 32;
/** Half the side of the square that stands for a plane, in m. */
const PLANE = 1000;

/** @param {Form} form */
export function corners(form) {
  switch (form.kind) {
    case "cuboid": return cuboid(form.half_size);
    case "plane": return cuboid([PLANE, 0, PLANE]);
    case "triangles": return form.triangles.flatMap((triangle) => facet(triangle.map((at) => form.vertices[at])));
    case "lathe": return revolve([...form.outline].reverse());
    case "cylinder": {
      const { radius, half_length: top } = form;
      return revolve(mirrored([[0, top, 0, 1], [radius, top, 0, 1], [radius, top, 1, 0]]));
    }
    case "capsule": {
      const angles = Array.from({ length: SEGMENTS / 4 + 1 }, (_, step) => 2 * Math.PI * step / SEGMENTS);
      return revolve(mirrored(angles.map((angle) => [Math.sin(angle), Math.cos(angle)])
        .map(([out, up]) => [form.radius * out, form.half_length + form.radius * up, out, up])));
    }
  }
}

/** @param {number[][]} triangle */
function facet(triangle) {
  const [first, second, third] = triangle;
  const normal = normalize(cross(add(second, first, -1), add(third, first, -1)));
  return triangle.flatMap((corner) => [...corner, ...normal]);
}

/** @param {Vector} half */
function cuboid(half) {
  const square = [[-1, -1], [1, -1], [1, 1], [-1, -1], [1, 1], [-1, 1]];
  return [0, 1, 2].flatMap((axis) => [-1, 1].flatMap((side) => square.flatMap(([along, across]) => {
    const signs = [0, 1, 2].map((other) => [side, along, across][(other - axis + 3) % 3]);
    return [...half.map((size, at) => size * signs[at]), ...signs.map((sign, at) => (at === axis ? sign : 0))];
  })));
}

/**
 * The whole of an outline that is the same above and below.
 * @param {number[][]} upper
 */
function mirrored(upper) {
  return [...upper, ...upper.map(([radius, height, out, up]) => [radius, -height, out, -up]).reverse()];
}

/**
 * Turns an outline about Y.
 * @param {number[][]} outline From the top down: the radius, the height and the normal's like parts
 */
function revolve(outline) {
  /** @type {(ring: number, segment: number) => number[]} */
  const corner = (ring, segment) => {
    const [[radius, height, out, up], angle] = [outline[ring], 2 * Math.PI * segment / SEGMENTS];
    const [x, z] = [Math.cos(angle), Math.sin(angle)];
    return [radius * x, height, radius * z, out * x, up, out * z];
  };
  const quad = [[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]];
  return outline.slice(1).flatMap((_, ring) => Array.from({ length: SEGMENTS }, (_, segment) =>
    quad.flatMap(([down, round]) => corner(ring + down, segment + round))).flat());
}
