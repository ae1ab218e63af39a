#version 330

in vec4 corner; // of a unit square
in vec4 area;   // the top left and the size, in points
in vec4 source; // likewise, in the atlas
in vec4 color;

uniform vec2 window;

out vec2 in_atlas;
flat out vec4 paint;

void main() {
    in_atlas = source.xy + corner.xy * source.zw;
    paint = color;
    vec2 share = (area.xy + corner.xy * area.zw) / window;
    gl_Position = vec4(2.0 * share.x - 1.0, 1.0 - 2.0 * share.y, 0.0, 1.0);
}
