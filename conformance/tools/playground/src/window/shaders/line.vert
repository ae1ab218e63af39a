#version 330

in vec4 share; // of the way from the start to the end
in vec4 start; // from the eye
in vec4 end;
in vec4 color;

uniform mat4 projection;

flat out vec4 paint;

void main() {
    paint = color;
    gl_Position = projection * mix(start, end, share.x);
}
