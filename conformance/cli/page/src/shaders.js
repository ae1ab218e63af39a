// One program draws everything. Places are relative to the view's centre, to keep their precision.

export const VERTEX = `#version 300 es
layout(location = 0) in vec3 corner;
layout(location = 1) in vec3 cornerNormal;
uniform mat4 camera;
uniform vec3 position;
uniform vec4 rotation;
out vec3 local, place, normal;

vec3 turn(vec3 v) { return v + 2.0 * cross(rotation.xyz, cross(rotation.xyz, v) + rotation.w * v); }

void main() {
  local = corner;
  place = position + turn(corner);
  normal = turn(cornerNormal);
  gl_Position = camera * vec4(place, 1.0);
}`;

/** How a surface is painted. */
export const PAINT = { flat: 0, plain: 1, quartered: 2, tiled: 3 };

export const FRAGMENT = `#version 300 es
precision highp float;
uniform highp sampler2DShadow shadows;
uniform mat4 sunCamera;
uniform vec3 sun, eye, sky;
uniform vec4 color;
uniform float radius, tile;
uniform int paint;
in vec3 local, place, normal;
out vec4 pixel;

float sunshine(vec3 facing) {
  vec3 spot = 0.5 + 0.5 * (sunCamera * vec4(place + 0.012 * radius * facing, 1.0)).xyz;
  if (any(greaterThan(abs(spot - 0.5), vec3(0.495)))) return 1.0;
  float light = 0.0;
  for (int tap = 0; tap < 4; tap++) {
    light += 0.25 * textureLod(shadows, spot + vec3(tap & 1, tap >> 1, 0) / 1024.0 - vec3(0.0005, 0.0005, 0.0002), 0.0);
  }
  return light;
}

// From -1 to 1 in cells of side 1, and 0 where they are too small to see.
float chequer(vec3 at) {
  vec3 wave = clamp((abs(fract(0.5 * at - 0.25) - 0.5) - 0.25) * 4.0 / (fwidth(at) + 1e-5), -1.0, 1.0);
  return wave.x * wave.y * wave.z * (1.0 - smoothstep(0.2, 0.8, length(fwidth(at))));
}

void main() {
  if (paint == ${PAINT.flat}) { pixel = color; return; }
  vec3 facing = normalize(normal) * sign(dot(cross(dFdx(place), dFdy(place)), normal));
  float pattern = paint == ${PAINT.tiled} ? 0.07 * chequer(local / tile + 0.37)
    : paint == ${PAINT.quartered} ? 0.13 * chequer(local / (8.0 * tile)) : 0.0;
  float light = 0.5 + 0.13 * facing.y + 0.08 * facing.z + 0.5 * max(dot(facing, sun), 0.0) * sunshine(facing);
  float haze = smoothstep(3.0, 11.0, distance(place, eye) / radius);
  pixel = vec4(mix(color.rgb * light * (1.0 + pattern), sky, haze), color.a);
}`;
