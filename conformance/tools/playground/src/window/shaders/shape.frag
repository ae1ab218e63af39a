#version 330

in vec3 from_eye;
in vec3 smooth_normal;
centroid in vec3 on_mesh;
flat in vec4 size_and_pattern;
flat in vec4 paint;

uniform mat4 sun_projection;
uniform vec4 sun; // towards it; and the size of a pixel of shadow, or 0
uniform vec4 eye; // and its distance from what it looks at
uniform vec4 sky;
uniform sampler2D shadow_map;

out vec4 result;

// The share of the sun's light that arrives, blended over the four nearest pixels of the map.
float sunlight(vec3 normal) {
    if (sun.w == 0.0) return 1.0;
    // Lifted off the surface, which would otherwise shade itself.
    vec3 spot = 0.5 + 0.5 * (sun_projection * vec4(from_eye + 2.0 * sun.w * normal, 1.0)).xyz;
    vec2 size = vec2(textureSize(shadow_map, 0));
    if (any(greaterThan(abs(spot - 0.5), vec3(0.499)))) return 1.0;
    vec2 pixel = spot.xy * size - 0.5;
    ivec2 first = ivec2(pixel);
    vec4 lit = step(spot.z, vec4(
        texelFetch(shadow_map, first, 0).r,
        texelFetch(shadow_map, first + ivec2(1, 0), 0).r,
        texelFetch(shadow_map, first + ivec2(0, 1), 0).r,
        texelFetch(shadow_map, first + ivec2(1, 1), 0).r));
    vec2 rows = mix(lit.xz, lit.yw, fract(pixel.x));
    return mix(rows.x, rows.y, fract(pixel.y));
}

// Lines a pixel wide, which fade before they crowd. None runs along the surface's normal.
float grid(float spacing, vec3 blur, vec3 normal) {
    vec3 gap = abs(fract((from_eye + eye.xyz) / spacing + 0.5) - 0.5) * spacing;
    vec3 line = (1.0 - min(gap / blur, 1.0)) * (1.0 - smoothstep(0.04, 0.25, blur / spacing));
    line *= step(abs(normal), vec3(0.7));
    return max(line.x, max(line.y, line.z));
}

float shade_of_pattern(vec3 blur, vec3 normal) {
    int pattern = int(size_and_pattern.w);
    if (pattern == 1) return 1.0 - 0.14 * grid(1.0, blur, normal) - 0.14 * grid(10.0, blur, normal);
    if (pattern == 2) return on_mesh.x * on_mesh.z > 0.0 ? 1.0 : 0.72;
    if (pattern != 3) return 1.0;
    // The least gap is to the face itself, and the middle one to its nearest edge.
    vec3 size = size_and_pattern.xyz;
    vec3 gap = (1.0 - abs(on_mesh)) * size;
    float middle = max(min(gap.x, gap.y), min(max(gap.x, gap.y), gap.z));
    float width = min(0.0015 * length(from_eye), 0.2 * min(size.x, min(size.y, size.z)));
    return mix(0.7, 1.0, smoothstep(0.5 * width, width, middle));
}

void main() {
    vec3 across = dFdx(from_eye), up = dFdy(from_eye);
    bool is_flat = dot(smooth_normal, smooth_normal) < 0.01;
    vec3 normal = normalize(is_flat ? cross(normalize(across), normalize(up)) : smooth_normal);
    vec3 blur = max(abs(across) + abs(up), 1e-9);

    // Light adds up in linear colour, which is about the square of sRGB.
    vec3 surface = paint.rgb * shade_of_pattern(blur, normal);
    vec3 ambient = mix(vec3(0.22, 0.21, 0.21), vec3(0.40, 0.44, 0.52), 0.5 + 0.5 * normal.y);
    ambient += 0.1 * abs(dot(normal, normalize(from_eye)));
    vec3 direct = vec3(0.74, 0.69, 0.58) * max(dot(normal, sun.xyz), 0.0) * sunlight(normal);
    float haze = 1.0 - exp(-0.08 * max(length(from_eye) / eye.w - 1.5, 0.0));
    result = vec4(mix(surface * sqrt(ambient + direct), sky.rgb, haze), paint.a);
}
