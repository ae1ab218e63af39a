#version 330

in vec4 corner;   // and which end of a capsule it is on
in vec4 normal;   // zero on a flat face
in vec4 place;    // from the eye; and half of a capsule's straight part
in vec4 rotation;
in vec4 scale;    // and the pattern
in vec4 color;

uniform mat4 projection;

out vec3 from_eye;
out vec3 smooth_normal;
centroid out vec3 on_mesh;
flat out vec4 size_and_pattern;
flat out vec4 paint;

vec3 turned(vec3 vector) {
    return vector + 2.0 * cross(rotation.xyz, cross(rotation.xyz, vector) + rotation.w * vector);
}

void main() {
    from_eye = place.xyz + turned(corner.xyz * scale.xyz + vec3(0.0, corner.w * place.w, 0.0));
    smooth_normal = turned(normal.xyz);
    on_mesh = corner.xyz;
    size_and_pattern = scale;
    paint = color;
    gl_Position = projection * vec4(from_eye, 1.0);
}
