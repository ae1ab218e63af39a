#version 330

in vec2 in_atlas;
flat in vec4 paint;

uniform sampler2D atlas;

out vec4 result;

void main() {
    result = paint * texture(atlas, in_atlas);
}
